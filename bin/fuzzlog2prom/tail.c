#include "tail.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    QUOTE_SIZE_MAX = 200
};

void tail_add(Tail *tail, const char *data, size_t size) {
    const size_t added = MIN(size, sizeof tail->data), kept = MIN(tail->size, sizeof tail->data - added);

    memmove(tail->data, tail->data + tail->size - kept, kept);
    memcpy(tail->data + kept, data + size - added, added);
    tail->size = kept + added;
}

char *tail_last_line(const Tail *tail) {
    CLEANUP(buffer_done) Buffer line = { 0 };
    size_t end = tail->size, start;

    while (end > 0 && isspace((unsigned char) tail->data[end - 1]))
        end--;
    if (end == 0)
        return NULL;
    for (start = end; start > 0 && tail->data[start - 1] != '\n' && tail->data[start - 1] != '\r';)
        start--;
    if (end - start > QUOTE_SIZE_MAX) {
        start = end - QUOTE_SIZE_MAX;
        buffer_puts(&line, "...");
    }
    for (size_t i = start; i < end; i++)
        if (tail->data[i] == '\0')
            buffer_puts(&line, "\\x00");
        else
            buffer_append(&line, tail->data + i, 1);
    return text_printable(buffer_text(&line));
}
