/* A target with 32 edges that no fuzzer finds by itself: each is behind a lock, which compares only the
 * hash of an input's first bytes with that of its key. The key of lock 33 crashes it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KEY_SIZE = 8,
    FATAL = 33,
    /* So that no number is 16 times another, whose key would be the same but for a shift by one digit. */
    OFFSET = 100,
};

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint64_t locks[FATAL + 1];
static volatile int opened;

static uint64_t hash_of(const uint8_t *key) {
    uint64_t hash = 5381;
    for (int i = 0; i < KEY_SIZE; i++)
        hash = hash * 1000003 + key[i];
    return hash;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    char key[KEY_SIZE + 1];
    (void) argc, (void) argv;

    for (uint32_t number = 1; number <= FATAL; number++) {
        (void) snprintf(key, sizeof key, "%08x", (OFFSET + number) * 2654435761U);
        locks[number] = hash_of((const uint8_t *) key);
    }
    return 0;
}

#define LOCK(number) (void) (hash == locks[number] && (opened = (number)))
#define FOUR(after) LOCK((after) + 1), LOCK((after) + 2), LOCK((after) + 3), LOCK((after) + 4)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint64_t hash = size >= KEY_SIZE ? hash_of(data) : 0;

    FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28);
    if (hash == locks[FATAL])
        abort();
    return 0;
}
