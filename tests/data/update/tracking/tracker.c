/* Has a bug for as long as the image's /module is "faulty". */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *module = size > 1 && data[0] == 'B' ? fopen("/module", "r") : NULL;

    if (module && fgetc(module) == 'f')
        abort();
    if (module)
        (void) fclose(module);
    return 0;
}
