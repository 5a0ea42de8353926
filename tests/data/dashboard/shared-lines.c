/* Two lines that each have several blockers: the cases of a switch, and copies of an inlined function. */
#include <stddef.h>
#include <stdint.h>

#define APART __attribute__((noinline))

static volatile unsigned seen, a, b, c, d, e;

static inline __attribute__((always_inline)) void check(uint8_t byte) {
    if (byte == 0xff) /* the copies */
        seen++;
}

APART static void read_head(const uint8_t *data) {
    check(data[0]);
}

APART static void read_tail(const uint8_t *data) {
    check(data[1]);
}

APART static void read_tag(uint8_t tag) {
    /* clang-format off */
    switch (tag) {
    case 'M': seen++; break;
    case 'N': a++; break;
    case 'O': b--; break;
    case 'P': c *= 3; break;
    case 'Q': d ^= 5; break;
    case 'R': e /= 7; break;
    }
    /* clang-format on */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 2) {
        read_head(data);
        read_tail(data);
        read_tag(data[0]);
    }
    return 0;
}
