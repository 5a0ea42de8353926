/* A target that tries to take four cores: its threads spin for as long as it lives. */
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    SPINNERS = 4
};

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer would take what it covers for the work of an input. */
__attribute__((no_sanitize("coverage"))) static void *spin(void *unused) {
    for (volatile unsigned turns = 0;; turns++)
        continue;
    return unused;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void) argc, (void) argv;
    pthread_t thread;
    for (int i = 0; i < SPINNERS; i++)
        if (pthread_create(&thread, NULL, spin, NULL) != 0)
            abort();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return size > 0 && data[0] == '#' ? -1 : 0;
}
