/* A target that crashes at once, and says on which input. */
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    if (size > 2 && data[0] == 'a') {
        volatile char *byte = malloc(1);
        (void) fprintf(stderr, "an input of %zu bytes\n", size);
        byte[1] = data[1];
        free((char *) byte);
    }
    return 0;
}
