/* Goes by an input's first letter. Only a sanitizer sees that o overflows a buffer, l leaks and u overflows a
 * number; h hangs a build with ASan. A build with -DBROKEN fails on every input, or with
 * -DBROKEN=2 on all but the empty one.
 * If $LOG names a file, a build with ASan adds a line to it as it starts, and one for each input. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define HAS_ASAN __has_feature(address_sanitizer)

static FILE *log_file;
static char *volatile held[2];
static volatile int sum;

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void) argc, (void) argv;
    log_file = HAS_ASAN && getenv("LOG") ? fopen(getenv("LOG"), "ae") : NULL;
    if (log_file)
        (void) dprintf(fileno(log_file), "start\n");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int letter = size > 0 ? data[0] : 0;

#ifdef BROKEN
    if (size >= BROKEN - 1)
        abort();
#endif
    if (log_file && size > 0)
        (void) dprintf(fileno(log_file), "%.*s\n", (int) size, (const char *) data);
    /* None of these three has a branch of its own, so no engine can tell them from other inputs. There are
     * several blocks, since a leak of one is now and then missed. */
    for (int i = 0; i < 8; i++) {
        held[1] = malloc(4);
        held[1][3 + (letter == 'o')] = 0;
        free(held[letter != 'l']);
        held[0] = held[1] = NULL;
    }
    sum = INT_MAX;
    sum += letter == 'u';

    while (HAS_ASAN && letter == 'h')
        (void) pause();
    return 0;
}
