#include "zork.h"

#include <cstdio>
#include <cstdlib>

namespace zork {
APART void stop() { abort(); }
APART void send(const char *file, int number) {
    if (file) fprintf(stderr, "[%s:%d] that cannot be\n", file, number);
    stop();
}
APART void drain(const char *file, int number) { send(file, number); }
Line::~Line() { drain(file, number); }
void give_up(const char *file, int number) { drain(file, number); }

APART char *map_pages(size_t size) { return (char *) malloc(size); }
APART char *grow(size_t size) { return map_pages(size); }
APART char *refill(size_t size) { return grow(size); }
char *allocate(size_t size) { return refill(size); }

APART void copy_bytes(char *to, size_t size) { while (size--) *to++ = 1; }
void copy(char *to, size_t size) { copy_bytes(to, size); }

// Its own bug, which two of its functions reach.
APART int read_item(int n) { return ((char *) calloc(1, 4))[4 + n]; }
int parse_list(int n) { return read_item(n); }
int parse_map(int n) { return read_item(n); }
}
