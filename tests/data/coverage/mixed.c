/* A harness in C that hands the first byte to Go. Only the length decides its own way. */
#include <stddef.h>
#include <stdint.h>

int go_classify(int letter);
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A call waits until Go has started, and so has told libFuzzer of its counters. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc;
    (void) argv;
    return go_classify(0);
}

static int classify_last(const uint8_t *data, size_t size) {
    return go_classify(data[size - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0)
        (void) go_classify(data[0]);
    if (size > 1)
        (void) classify_last(data, size);
    return 0;
}
