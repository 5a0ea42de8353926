/* The kinds of main() that an AFL++ harness may have around a target. It reads the file that follows
 * --input=, or else standard input. With LOOP it is persistent, and with SHARED also gets its inputs in
 * shared memory. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) void tear_down(void);

#ifdef SHARED
__AFL_FUZZ_INIT();
#endif

int main(int argc, char **argv) {
    static uint8_t data[4096];

    (void) LLVMFuzzerInitialize(&argc, &argv);
#if defined SHARED
    __AFL_INIT();
    const uint8_t *shared = __AFL_FUZZ_TESTCASE_BUF;
    while (__AFL_LOOP(7))
        (void) LLVMFuzzerTestOneInput(shared, __AFL_FUZZ_TESTCASE_LEN);
#elif defined LOOP
    while (__AFL_LOOP(1000))
        (void) LLVMFuzzerTestOneInput(data, (size_t) read(STDIN_FILENO, data, sizeof data));
#else
    const char *path = strstr(argv[argc - 1], "--input=");
    FILE *input = path ? fopen(strchr(path, '=') + 1, "re") : stdin;
    const size_t size = fread(data, 1, sizeof data, input);
    (void) LLVMFuzzerTestOneInput(data, size);
    /* As a program that rejects some of its inputs would. */
    if (size % 2 == 1)
        return 1;
#endif
    if (tear_down)
        tear_down();
    return 0;
}
