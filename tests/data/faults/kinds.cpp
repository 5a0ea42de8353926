// Two bugs of each kind. The input is "NAME DIGIT": the function that fails, and a number that varies it.
// A leak is of several blocks, since a leak of one is now and then missed.
#include <cassert>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

static volatile int sink;
static char *volatile kept;
static int *volatile nowhere;
struct CodecError : std::runtime_error { using runtime_error::runtime_error; };

#define BUG(name, ...) __attribute__((noinline)) void name(int n) { __VA_ARGS__; sink = n; }
#define BUGS(X) \
    X(heap, kept = (char *) malloc(4); sink = kept[4 + n]) \
    X(copy, kept = (char *) malloc(4); memcpy(kept, "0123456789abcdefghij", 8 + n)) \
    X(format, kept = (char *) malloc(n); memset(kept, 'a', n); char out[64]; sink = snprintf(out, 64, "<%s>", kept)) \
    X(array, volatile char name[8] = ""; name[7 + n] = 1; sink = name[0]) \
    X(stale, kept = (char *) malloc(n); free(kept); sink = kept[0]) \
    X(twice, kept = (char *) malloc(n); free(kept); free(kept)) \
    X(lose, for (volatile int i = 0; i < 8; i = i + 1) kept = (char *) malloc(n); kept = nullptr) \
    X(null, sink = nowhere[n - 1]) \
    X(divide, sink = 0; sink = n / sink) \
    X(sum, sink = INT_MAX; sink = sink + n) \
    X(shift, sink = 1 << (n == 1 ? -n : 40 + n)) \
    X(header, sink = INT_MAX; sink = std::plus<int>()(int(sink), n)) \
    X(unset, kept = (char *) malloc(8); if (kept[n]) puts("set")) \
    X(claim, assert(n < 0)) \
    X(quit, if (n) abort()) \
    X(range, sink = std::vector<int>(1).at(n)) \
    X(key, std::map<int, int> map; sink = map.at(n)) \
    X(codec, if (n) throw CodecError("short read " + std::to_string(n)))
#define DEFINE(kind, ...) BUG(kind##_a, __VA_ARGS__) BUG(kind##_b, __VA_ARGS__; sink = 2)
BUGS(DEFINE)
BUG(deep_a, if (n) deep_a(n + 1))
BUG(deep_b, if (n) deep_b(n + 2))

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
#define CALL(name) if (size == sizeof #name + 1 && !memcmp(data, #name, size - 2)) name(data[size - 1] - '0');
#define CALL_BOTH(kind, ...) CALL(kind##_a) CALL(kind##_b)
    BUGS(CALL_BOTH)
    CALL_BOTH(deep)
    return 0;
}

#ifdef MAIN
int main(int, char **argv) {
    uint8_t data[64];
    FILE *file = fopen(argv[1], "r");
    const size_t size = fread(data, 1, sizeof data, file);
    fclose(file);
    return LLVMFuzzerTestOneInput(data, size);
}
#endif
