/* What is known of one address in a process's code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct Addresses {
    uint64_t *items;
    size_t count;
} Addresses;

void addresses_add(Addresses *addresses, uint64_t address);
void addresses_done(Addresses *addresses);

/* A function, and the place in it. What is unknown is NULL or 0. */
typedef struct FunctionScope {
    char *function;
    char *file;
    int line, column;
} FunctionScope;

typedef struct Location {
    uint64_t address; /* in a caller's frame, one byte before the return address */
    const char *module;
    uint64_t offset;
    bool unwindable; /* the module says how to find the caller from here; otherwise that is a guess */
    bool misplaced;  /* the code may really belong to another inlined function than scopes says */
    FunctionScope
        *scopes; /* the function itself, then each that is inlined in the one before; at least one */
    size_t depth;
} Location;

/* Adds an empty innermost scope. */
FunctionScope *location_add_scope(Location *location);
void location_done(Location *location);

/* The name of the function itself, or NULL. */
const char *location_function(const Location *location);

/* A symbol of C++ or Rust as its source would write it, and any other as it is. */
char *symbol_demangle(const char *symbol);

/* Frames are printed as the sanitizers do, innermost first, up to this many. */
enum {
    PRINTED_FRAMES_MAX = 256
};

/* Appends a frame for each of the outermost depth scopes, and counts them in *number. */
void location_print(const Location *location, size_t depth, unsigned *number, Buffer *out);
