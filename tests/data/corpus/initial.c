/* A target that tells inputs apart by their first byte alone: a, b, c, or any other.
 * ! crashes it, unless it is built with -DSTEADY. */
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static volatile int seen;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int initial = size > 0 ? data[0] : 0;

    if (initial == 'a')
        seen = 1;
    else if (initial == 'b')
        seen = 2;
    else if (initial == 'c')
        seen = 3;
#ifndef STEADY
    else if (initial == '!')
        abort();
#endif
    return 0;
}
