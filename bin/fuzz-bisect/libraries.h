/* The folders in which a program looks for its shared libraries, by what the linker has written into it. */
#pragma once

#include "scratch.h"

typedef struct LibraryPath {
    /* Our twins of the user's folders that it names, as a value for LD_LIBRARY_PATH; or NULL. A script that
     * names those folders has built into ours, which were mounted over them, but the program remembers
     * theirs. */
    char *twins;
    bool is_fixed;       /* it looks in the user's before it heeds that variable */
    bool names_checkout; /* the user's or ours, so a copy of it alone would load other libraries */
} LibraryPath;

LibraryPath library_path_of(const Scratch *scratch, const char *program);
void library_path_done(LibraryPath *path);
