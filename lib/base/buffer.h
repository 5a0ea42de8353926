/* A growing run of bytes. Start it as { 0 }. Once anything has been added, data is followed by a
 * NUL that size does not count. */
#pragma once

#include "base/alloc.h"

typedef struct Buffer {
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_puts(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF(2, 3);

/* Removes size bytes at offset, which must lie within the buffer. */
void buffer_erase(Buffer *buffer, size_t offset, size_t size);
void buffer_clear(Buffer *buffer);

/* The contents as a string, "" when empty. buffer_take() hands it over and empties the buffer. */
const char *buffer_text(const Buffer *buffer);
char *buffer_take(Buffer *buffer) __attribute__((returns_nonnull));

void buffer_done(Buffer *buffer);
