/* The checksums of source files that clang records in DWARF 5's line tables. Neither libdw nor
 * llvm-symbolizer tells them. */
#pragma once

#include "event/json.h"

enum {
    CHECKSUM_SIZE = 16 /* MD5 */
};

/* An object whose keys are the paths of files, as path_join() puts them below "/". Each holds an object whose
 * keys are checksums in hex. It is empty if the ELF file at path has none, or cannot be read. */
json_t *checksums_read(const char *path);
