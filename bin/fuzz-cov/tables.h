/* The sancov tables in the memory of a stopped process that we trace. memory is its /proc/PID/mem,
 * which Docker allows where it forbids process_vm_readv(). */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "elf-image.h"

/* The files that processes have had loaded, so that each is read once. Start it as { 0 }. */
typedef struct ImageCache {
    struct ImageEntry *items;
    size_t count;
} ImageCache;

typedef struct EdgeTable {
    const ElfImage *image;
    uint64_t bias;     /* what the loader has added to the image's addresses */
    uint8_t *counters; /* as last read */
    uint8_t *baseline; /* as they were before any input */
    uint8_t *at_start; /* not 0 for each edge that has run before any input */
    Guard *guards;     /* NULL unless the image has guards */
} EdgeTable;

/* Start it as { 0 }. */
typedef struct Tables {
    bool of_guards; /* only modules with guards are wanted, or only those without */
    EdgeTable *items;
    size_t count;
} Tables;

/* Adds the tables of the modules that the process has loaded since the last call. */
int tables_find(Tables *tables, pid_t pid, int memory, ImageCache *images, Error *error);

/* The table of a module that has been unloaded reads as zeros. With at_start, what is read is the
 * baseline too. */
void tables_read(Tables *tables, int memory, bool at_start);

/* For guards, in place of tables_read(): takes each edge's counter from AFL++'s map, or with at_start its
 * baseline. Returns how much of the map the guards point into. */
size_t tables_gather(Tables *tables, const uint8_t *map, size_t size, bool at_start);

/* Adds what the tables and their baselines hold to what has run at the start. */
void tables_note_start(const Tables *tables);

/* Puts the baselines back. libFuzzer clears counters before each input, but not flags. */
void tables_rewind(const Tables *tables, pid_t pid, int memory);

void tables_done(Tables *tables);
void image_cache_done(ImageCache *images);

/* Reads exactly size bytes of the process. */
int memory_read(int memory, uint64_t address, void *data, size_t size);

/* Writes as many, even if memory is open only for reading. */
int memory_write(pid_t pid, int memory, uint64_t address, const void *data, size_t size);
