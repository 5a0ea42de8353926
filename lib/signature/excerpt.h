/* Cuts a target's output, which may be endless, down to the part around its failure. */
#pragma once

#include "base/buffer.h"

enum {
    EXCERPT_SIZE_MAX = 64 * 1024
};

/* Appends to output, which stays within a few MiB. */
void excerpt_append(Buffer *output, const char *data, size_t size);

/* Leaves at most EXCERPT_SIZE_MAX bytes of UTF-8: the failure, what led to it, and the end. */
void excerpt_finish(Buffer *output);
