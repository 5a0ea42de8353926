/* Where an ELF file keeps its sancov tables. Only section headers are read, which survive stripping. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "digest/digest.h"

/* A row of the PC table, which has one for each edge. */
typedef struct EdgePlace {
    uint64_t address; /* as in the file; 0 if the edge has no code there */
    uint64_t flags;
} EdgePlace;

/* The number of an edge's counter in AFL++'s map; 0 for none. */
typedef uint32_t Guard;

/* The function behind AFL++'s __AFL_LOOP(). */
#define AFLPP_LOOP "__afl_persistent_loop"

/* Addresses are those of the file, before it is loaded. */
typedef struct ElfImage {
    char *path;
    char id[SHA256_HEX_SIZE + 1]; /* its build ID, or else its SHA-256 */
    uint64_t start, end;          /* of all that is loaded */
    uint64_t table;
    bool has_guards;   /* its table is AFL++'s: for each edge a Guard, and not a counter */
    uint64_t go_table; /* Go's linker keeps its counters apart from clang's */
    size_t edges;      /* of both tables; 0 if there is none, and then nothing else is set */
    size_t go_edges;   /* the last so many of those, which have no place */
    uint64_t pc_table; /* 0 if there is none that matches clang's table */
    EdgePlace *places; /* read later from a process, since the loader fills the PC table in */
} ElfImage;

/* How many bytes each edge has in the image's table. */
static inline size_t elf_image_entry_size(const ElfImage *image) {
    return image->has_guards ? sizeof(Guard) : 1;
}

/* Returns 0, -ENOEXEC for what is no 64-bit ELF file, -EBADMSG for a damaged one, or another
 * negative errno. */
int elf_image_read(const char *path, ElfImage **ret_image, Error *error);

void elf_image_free(ElfImage *image);
DEFINE_CLEANUP(ElfImage *, elf_image_free)
