/* One toy for the policy's tests. The variable TOY says how it behaves. It pauses at each input, so that
 * tests leave the CPU to others; without TOY it has nothing to find. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *behaviour = "";

static int is(const char *name) {
    return strcmp(behaviour, name) == 0;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void) argc, (void) argv;
    behaviour = getenv("TOY") ?: "";
    if (is("slow-start"))
        (void) usleep(200 * 1000);
    return 0;
}

/* Without a comparison of single bytes, which would lead the engine to the word. */
static uint32_t hash(const uint8_t *data, size_t size) {
    uint32_t sum = 2166136261U;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ data[i]) * 16777619U;
    return sum;
}

static void look_for_word(const uint8_t *data, size_t size) {
    static const char *volatile word = "xylophone";
    const size_t length = strlen(word);

    for (size_t at = 0; at + length <= size; at++)
        if (hash(data + at, length) == hash((const uint8_t *) word, length))
            abort();
}

/* Neither side of the comparison is in the input, but each bit that is right brings them closer. */
static void look_for_masked_number(const uint8_t *data, size_t size) {
    static const volatile uint64_t mask = 0x5a3c96e1d2b4870f;
    uint64_t number = 0;

    memcpy(&number, data, size < sizeof number ? size : sizeof number);
    if (((number << 1 | number >> 63) ^ mask) == 0x1b7e2d94c6a0f358)
        abort();
}

/* The faulty read takes no branch of its own, and harms no build without a sanitizer. */
static void read_past_the_end(const uint8_t *data, size_t size) {
    volatile char *block = calloc(16, 1);
    (void) block[(size_t) 16 * (hash(data, size) % 64 == 1)];
    free((void *) block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static unsigned long runs;

    runs++;
    if (is("word"))
        look_for_word(data, size);
    else if (is("masked"))
        look_for_masked_number(data, size);
    else
        (void) usleep(1000);
    if (is("quiet-bug") && runs > 10)
        read_past_the_end(data, size);
    if (is("dying") && size > 2)
        abort();
    while (is("hang") && runs == 100)
        (void) sleep(1000);
    if (is("faker") && runs % 10 == 0)
        (void) fprintf(stderr, "#%lu\tNEW    cov: %lu ft: 1 corp: 1/1b lim: 4 exec/s: 9\n", runs,
                       runs * 1000);
    return 0;
}
