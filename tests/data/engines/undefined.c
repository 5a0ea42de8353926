/* Overflows an int for any input that is not empty, and aborts on a long one. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

static volatile int total;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void) data;
    total = INT_MAX;
    total += size > 0;
    if (size > 50 && getenv("ABORT"))
        abort();
    return 0;
}
