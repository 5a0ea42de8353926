/* A target whose faults look different to each sanitizer. The first byte chooses one. -DFIXED mends the
 * overflows of 'h' and 'w'. -DNEAR keeps that of 'h' too close to the block for a plain build to notice. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef FIXED
#define BEYOND(count) 0
#else
#define BEYOND(count) (count)
#endif

#ifdef NEAR
#define FAR 8
#else
#define FAR ((size_t) 1 << 40)
#endif

static volatile int sink;
static int *volatile nowhere;
static int table[8];

/* Writes just past the block, and then very far past it. */
static void write_far(void) {
    static const size_t offsets[] = { BEYOND(8), BEYOND(FAR) };
    volatile char *block = malloc(8);
    for (size_t i = 0; i < 2; i++)
        block[offsets[i]] = 1;
    free((void *) block);
}

static void write_one_more(void) {
    volatile char *block = malloc(8);
    block[BEYOND(8)] = 1;
    free((void *) block);
}

static void read_one_more(void) {
    volatile unsigned char *block = calloc(8, 1);
    sink = block[8];
    free((void *) block);
}

static void overflow_integer(int more) {
    sink = INT_MAX + more;
}

static void follow_null(void) {
    sink = *nowhere;
}

/* UBSan stops at the calls of these two, and other builds within them. */
__attribute__((nonnull)) static void read_given(const volatile int *pointer) {
    sink = *pointer;
}

static void read_first_of(const volatile int *array) {
    sink = array[0];
}

/* These two spoil the allocator's header of the block. */
static void spoil_size(volatile char *block) {
    block[-8] = 1;
}

static void spoil_flags(volatile char *block) {
    block[-8] = 9;
}

static void spoil_and_free(void (*spoil)(volatile char *)) {
    char *block = malloc(8);
    spoil(block);
    free(block);
}

/* A signature takes this for a helper, and blames its caller. */
static void our_memcpy(volatile char *block, size_t offset) {
    block[offset] = 1;
}

static void parse_header(volatile char *block) {
    our_memcpy(block, 8);
}

static void parse_body(volatile char *block) {
    our_memcpy(block, (size_t) 1 << 44);
}

static void fail_under_afl(void) {
#ifdef __AFL_COMPILER
    abort();
#endif
}

static void fail_when_plain(void) {
#if !defined(__AFL_COMPILER) && !__has_feature(address_sanitizer)
    abort();
#endif
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t letter = size > 0 ? data[0] : 0;

    if (letter == 'h')
        write_far();
    if (letter == 'i' || letter == 'I')
        sink = table[letter == 'i' ? 8 : 1 << 28];
    if (letter == 'u' || letter == 't')
        overflow_integer(letter);
    if (letter == 't')
        read_one_more();
    if (letter == 'w')
        write_one_more();
    if (letter == 'n' || letter == 'w')
        follow_null();
    if (letter == 'c' || letter == 'd')
        spoil_and_free(letter == 'c' ? spoil_size : spoil_flags);
    if (letter == 'k' || letter == 'K')
        spoil_and_free(letter == 'k' ? parse_header : parse_body);
    if (letter == 'g')
        read_given(nowhere);
    if (letter == 'e')
        read_first_of(&table[letter - 'e' + 9]);
    if (letter == 'a')
        fail_under_afl();
    if (letter == 'p')
        fail_when_plain();
    return 0;
}
