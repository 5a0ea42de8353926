/* Hands a running fuzzer an input: the contents of the file that FUZZ_HINT names, once it exists.
 * Adding to the corpus would not do, because with -fork libFuzzer reads that only when it starts. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* libFuzzer takes this for one more mutation, and tries another when it returns 0. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed) {
    (void) first, (void) first_size, (void) second, (void) second_size;

    /* Looking every time would slow the fuzzer. */
    const char *path = seed % 64 == 0 ? getenv("FUZZ_HINT") : NULL;
    const int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return 0;
    const ssize_t size = read(fd, out, room);
    (void) close(fd);
    return size > 0 ? (size_t) size : 0;
}
