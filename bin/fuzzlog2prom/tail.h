/* The end of the input, from which a message can quote the last line. Start it as { 0 }. */
#pragma once

#include <stddef.h>

typedef struct Tail {
    char data[1024];
    size_t size;
} Tail;

/* Costs the same however much data there is. */
void tail_add(Tail *tail, const char *data, size_t size);

/* The last line that holds more than blanks, made printable; of a long one, "..." and its end. NULL if
 * there is none. The caller frees it. */
char *tail_last_line(const Tail *tail);
