/* Fails in a way that an input's first letter chooses. -DFIXED='a' mends that letter's bug,
 * and -DSMALLEST=2 all of them for inputs of one byte. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef SMALLEST
#define SMALLEST 1
#endif
#ifndef FIXED
#define FIXED 0
#endif

static void disagree(const uint8_t *data, size_t size) {
    (void) printf("Script parse failed\nModule: ALPHA\nResult: %s\nModule: BETA\nResult: %s\n",
                  memchr(data, '!', size) ? "invalid" : "1", memchr(data, '!', size) ? "2" : "invalid");
    (void) fflush(stdout);
    assert(!"modules agree");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int letter = size >= SMALLEST && data[0] != FIXED ? data[0] : 0;

    if (letter == 'p' && size > 1)
        (void) fprintf(stderr, "opcode %c\n", data[1]);
    assert(letter != 'a');
    assert(letter != 'b' && letter != 'p');
    assert(letter != 'e' || !getenv("FRAGILE"));
    assert(letter != 'm' && "<b>@all</b> [x](y) `\033[2J");
    if (letter == 's')
        return data[size];
    if (letter == 'd')
        disagree(data, size);
    if (letter == 'h')
        (void) sleep(86400);
    return 0;
}
