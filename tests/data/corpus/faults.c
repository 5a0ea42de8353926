/* Goes by an input's first letter. l leaks, and k takes the same path but does not. h hangs, and so
 * does s, but only if it can remove the file that SLOW_ONCE names. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void *volatile held[2];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int letter = size > 0 ? data[0] : 0;
    const char *token = getenv("SLOW_ONCE");

    /* Several blocks, since a leak of one is now and then missed. */
    for (int i = 0; i < 8 * ((letter == 'k') | (letter == 'l')); i++) {
        held[1] = malloc(size);
        free(held[letter == 'k']);
        held[0] = held[1] = NULL;
    }
    if (letter == 'h' || (letter == 's' && token && unlink(token) == 0))
        for (;;)
            (void) pause();
    return 0;
}
