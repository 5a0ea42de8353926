/* Two bugs of each kind, in the functions KIND_first and KIND_second. An input that holds <NAME> reaches that
 * function, by one of two routes and with a number, both of which its size chooses. It also compiles as C,
 * without the exceptions. */
#include <assert.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <stdexcept>
#include <string>
#include <vector>
#endif

static volatile int sink, zero;
static char *volatile pointer;
static char table[8], text[64];

/* A loop spends nearly all its time in here. */
static int checksum(int n) {
    for (int i = 0; i < 1000; i++)
        sink = (sink ^ n) & 0xff;
    return sink;
}

static char *unterminated(void) {
    return (char *) memset(malloc(4), 'x', 4);
}

/* n is from 1 to 8. */
#define heap(n) pointer = (char *) malloc(8), sink = pointer[7 + n], free(pointer)
#define stack(n) char local[8] = ""; pointer = local, pointer[7 + n] = 1
#define global(n) pointer = table, sink = pointer[7 + n]
#define copy(n) pointer = (char *) malloc(8), memcpy(pointer, text, 8 + n), free(pointer)
#define format(n) pointer = unterminated(), snprintf(text, sizeof text, "%d %s", n, pointer), free(pointer)
#define dangling(n) pointer = (char *) malloc(16), free(pointer), sink = pointer[n]
#define refree(n) pointer = (char *) malloc(n), free(pointer), free(pointer)
#define leak(n) for (volatile int i = 0; i < 8; i = i + 1) pointer = (char *) malloc(100 + n); pointer = NULL
#define huge(n) pointer = (char *) malloc(((size_t) 256 << 20) + n), free(pointer)
#define uninit(n) pointer = (char *) malloc(16); if (pointer[n]) puts("set"); free(pointer)
#define overflow(n) sink = INT_MAX - zero + n
#define shift(n) sink = 1 << (32 + n + zero)
#define index(n) sink = table[7 + n + zero]
#define null(n) pointer = NULL, sink = *pointer + n
#define divide(n) sink = (n + 9) / zero
#define claim(n) assert(n == zero)
#define quit(n) if (n != zero) abort()
#define hang(n) while (!zero) checksum(n)
#define thrown(n) if (!zero) throw std::runtime_error("bad length " + std::to_string(n))
#define range(n) sink = std::vector<int>(1).at(n)

#define BUG(kind, which) static void kind##_##which(int n) { kind(n); sink = 0; }
#define RECURSION(name) static void name(int n) { volatile int depth[16] = { n }; if (!zero) name(depth[0]); sink = depth[1]; }
#define TWO_BUGS(kind) BUG(kind, first) BUG(kind, second)
#define TWO_ROWS(kind) { #kind "_first", kind##_first }, { #kind "_second", kind##_second },

#ifdef __cplusplus
#define CXX_KINDS(EACH) EACH(thrown) EACH(range)
#else
#define CXX_KINDS(EACH)
#endif
#define KINDS(EACH) \
    EACH(heap) EACH(stack) EACH(global) EACH(copy) EACH(format) EACH(dangling) EACH(refree) EACH(leak) \
    EACH(huge) EACH(uninit) EACH(overflow) EACH(shift) EACH(index) EACH(null) EACH(divide) EACH(claim) \
    EACH(quit) EACH(hang) CXX_KINDS(EACH)

KINDS(TWO_BUGS)
RECURSION(recursion_first)
RECURSION(recursion_second)

static const struct {
    const char *name;
    void (*function)(int n);
} bugs[] = { KINDS(TWO_ROWS) TWO_ROWS(recursion) };

/* Names are compared by this, so that a fuzzer finds only those that it is given. */
static uint64_t hash(const char *name, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 1000003 + (uint8_t) name[i];
    return sum;
}

static void dispatch(uint64_t wanted, int n) {
    for (size_t i = 0; i < sizeof bugs / sizeof bugs[0]; i++)
        if (hash(bugs[i].name, strlen(bugs[i].name)) == wanted)
            bugs[i].function(n);
}

static void by_odd_route(uint64_t wanted, int n) {
    dispatch(wanted, n);
    sink = 1;
}

static void by_even_route(uint64_t wanted, int n) {
    dispatch(wanted, n);
    sink = 2;
}

#ifdef __cplusplus
extern "C"
#endif
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *all = (const char *) data;
    const char *open = (const char *) memchr(all, '<', size);
    const char *close = open ? (const char *) memchr(open, '>', size - (size_t) (open - all)) : NULL;

    if (close)
        (size % 2 ? by_odd_route : by_even_route)(hash(open + 1, (size_t) (close - open - 1)), 1 + size % 8);
    return 0;
}
