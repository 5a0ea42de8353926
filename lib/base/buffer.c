#include "base/buffer.h"

#include <string.h>

void buffer_append(Buffer *buffer, const void *data, size_t size) {
    if (buffer->capacity - buffer->size <= size) {
        buffer->capacity = MAX(buffer->capacity * 2, buffer->size + size + 1);
        buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
    }
    if (size > 0)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_puts(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *text = xvasprintf(format, ap);
    va_end(ap);
    buffer_puts(buffer, text);
}

void buffer_erase(Buffer *buffer, size_t offset, size_t size) {
    if (size == 0)
        return;
    memmove(buffer->data + offset, buffer->data + offset + size, buffer->size - offset - size + 1);
    buffer->size -= size;
}

void buffer_clear(Buffer *buffer) {
    buffer_erase(buffer, 0, buffer->size);
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

char *buffer_take(Buffer *buffer) {
    char *text = buffer->data ? buffer->data : xcalloc(1, 1);
    *buffer = (Buffer){ 0 };
    return text;
}

void buffer_done(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){ 0 };
}
