/* Functions and lines from the DWARF of one module. Addresses are those of the process. */
#pragma once

#include <elfutils/libdwfl.h>

#include "location.h"

typedef struct DebugInfo DebugInfo;

/* If the module has none, the result knows of no address. */
DebugInfo *debuginfo_new(Dwfl_Module *module);
void debuginfo_free(DebugInfo *info);

/* Fills in the one scope that the location has, and adds those that are inlined at its address. */
void debuginfo_describe(DebugInfo *info, Location *location);

/* Where the code of the next line starts, or 0. */
uint64_t debuginfo_next_line(DebugInfo *info, uint64_t address);

/* Adds the addresses at which the code of a line starts, in the function around address. */
void debuginfo_list_lines(DebugInfo *info, uint64_t address, Addresses *lines);
