/* Aborts for most inputs, at once and in one place. Only a line that it never flushes tells its two faults
 * apart; the fourth byte chooses. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4)
        return 0;
    printf("bad %s\n", data[3] % 2 ? "header" : "trailer");
    abort();
}
