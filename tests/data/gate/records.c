/* A parser whose faults are switched on by macros. The first byte chooses what it does. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef READ_NAME
#define READ_NAME read_name
#endif

static volatile int sink;

static void READ_NAME(const uint8_t *data, size_t size) {
    char *name = calloc(4, 1);
    (void) data, (void) size;
#ifdef OLD
    if (size > 1 && data[1] % 2 == 0)
        sink = name[4];
#endif
#ifdef BESIDE /* the same kind of fault, in the same function */
    if (size > 1 && data[1] % 2 == 1)
        sink = name[5];
#endif
    free(name);
}

static void write_value(const uint8_t *data, size_t size) {
    char *value = calloc(4, 1);
    (void) data, (void) size;
#ifdef BEHIND /* harder to reach than the old one */
    if (size > 3 && data[1] == 'x' && data[2] == 'y')
        value[4] = 1;
#endif
    free(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0 && data[0] == 'n')
        READ_NAME(data, size);
    if (size > 0 && data[0] == 'v')
        write_value(data, size);
    return 0;
}
