/* Runs its first million inputs at full speed, and 40 a second from then on. Slowing down is no new
 * coverage, so libFuzzer prints nothing then, nor for the twenty minutes until its next pulse.
 *
 * A restart makes it fast again, as with a cache that only grows. With SLOWDOWN_MARK naming a file
 * that it can create, it stays slow in later processes, as when the cause is in its corpus. */
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    FAST_RUNS = 1000000,
    /* libFuzzer prints no pulse in its first two seconds, so on any machine the fast part lasts five. */
    FAST_USEC = 5,
    SLOW_USEC = 1000000 / 40,
};

__attribute__((noinline, no_sanitize("coverage"))) static void take_time(void) {
    static int64_t runs, start;

    if (runs == 0 || runs == FAST_RUNS) {
        const char *mark = getenv("SLOWDOWN_MARK");
        const int fd = mark ? open(mark, runs == 0 ? O_RDONLY : O_RDONLY | O_CREAT, 0644) : -1;
        if (fd >= 0) {
            runs = FAST_RUNS;
            (void) close(fd);
        }
    }
    if (runs >= FAST_RUNS)
        (void) usleep(SLOW_USEC);
    else if (runs % 1000 == 0) {
        struct timespec time;
        (void) clock_gettime(CLOCK_MONOTONIC, &time);
        const int64_t now = time.tv_sec * INT64_C(1000000) + time.tv_nsec / 1000;
        start = start ?: now;
        if (now < start + runs * FAST_USEC)
            (void) usleep((useconds_t) (start + runs * FAST_USEC - now));
    }
    runs++;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void) data;
    (void) size;
    take_time();
    return 0;
}
