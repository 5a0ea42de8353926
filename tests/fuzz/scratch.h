/* For a harness whose reader wants a path. */
#pragma once

#include <assert.h>

#include "base/file.h"

static char *scratch_path;

static void scratch_remove(void) {
    (void) directory_remove(scratch_path);
}

/* Makes an empty directory, which goes when the process ends. */
static inline void scratch_make(void) {
    scratch_path = xasprintf("%s/fuzzpipe-harness-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    assert(mkdtemp(scratch_path) && atexit(scratch_remove) == 0);
}

/* The path of name in it, for the caller to free. */
static inline char *scratch_write(const char *name, const void *data, size_t size) {
    char *path = xasprintf("%s/%s", scratch_path, name);
    assert(file_replace(path, data, size, 0600) == 0);
    return path;
}
