/* A target for AFL++ that reads its argument or standard input. With PLANTED in its environment, a
 * first byte from 0xc0 to 0xdf fails an assertion, and one from 0xe0 hangs. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    FILE *input = argc > 1 ? fopen(argv[1], "re") : stdin;
    const int first = input ? fgetc(input) : EOF;
    int digits = 0;

    if (getenv("PLANTED")) {
        if (first >= 0xe0)
            for (;;)
                (void) pause();
        assert(first < 0xc0);
    }
    for (int c = first; c != EOF; c = fgetc(input))
        if (c >= '0' && c <= '9')
            digits++;
    return printf("%d digits\n", digits) < 0;
}
