/* A target that tells inputs apart by their first byte. On l or m it computes for a quarter of a second.
 * On h it hangs. Built with -DSTALL=BYTE, it stops itself at each input that starts so (0 for the empty
 * input), until the test lets it go on. */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static volatile int seen;

__attribute__((no_sanitize("coverage"))) static void compute(void) {
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
        continue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int initial = size > 0 ? data[0] : 0;

#ifdef STALL
    if (initial == STALL) {
        const time_t before = time(NULL);
        (void) raise(SIGSTOP);
        /* libFuzzer may miss the alarm that came meanwhile, so after a long stall we wait for the next. */
        if (time(NULL) - before > 1)
            (void) sleep(3);
    }
#endif
    if (initial == 'a')
        seen = 1;
    else if (initial == 'b')
        seen = 2;
    else if (initial == 'l' || initial == 'm')
        compute();
    while (initial == 'h' && seen >= 0)
        seen = 3;
    return 0;
}
