// The input's first byte picks the bug, and the rest varies it.
#include <cassert>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>
#define APART __attribute__((noinline, disable_tail_calls))
static volatile int sink;
static int shared, other;
static char *volatile kept;
APART int free_list_pop(int n) { kept = (char *) malloc(4); return kept[4 + n % 4]; }
APART int malloc_block(int n) { kept = (char *) malloc(4); return kept[4 + n % 4]; }
APART void release(char *p) { free(p); }
APART void twice(int n) { kept = (char *) malloc(n); release(kept); release(kept); }
APART void must(int n) { assert(n < 0); }
APART int first_at(int n) { return std::vector<int>(2).at(n); }
APART int second_at(int n) { return std::vector<int>(3).at(n); }
APART void reject(int n, bool late) { if (late) throw std::runtime_error("bad checksum " + std::to_string(n));
    throw std::runtime_error("bad magic " + std::to_string(n)); }
APART void bump() { shared++; }
APART void peek() { sink = shared; }
APART void bump_other() { other++; }
APART void race(int n) { std::thread a(n % 2 ? bump : peek), b(n % 2 ? peek : bump); a.join(); b.join(); }
APART void race_other() { std::thread a(bump_other), b(bump_other); a.join(); b.join(); }
APART int shift(int n) { return 1 << n; }
APART int divide(int n) { return n / sink; }
APART void grab(int n) { kept = (char *) malloc((size_t) n << 20); }
APART void spin() { for (;;) sink = rand(); }
APART int leaf(int n) { char pad[600]; return snprintf(pad, sizeof pad, "%d", n); }
APART int walk(int n) { return n ? leaf(n) + walk(n + 1) + sink : 0; }
APART void quit(int n) { exit(n); }
APART void lose(int n) { kept = (char *) malloc(n); kept = nullptr; }
APART void on_stack(int n) { char name[8]; kept = name; memset(kept, 0, n); }
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    const int n = data[1];
    switch (data[0]) {
    case 'a': sink = free_list_pop(n); break;
    case 'b': sink = malloc_block(n); break;
    case 'c': twice(n); break;
    case 'd': must(n); break;
    case 'e': sink = first_at(n); break;
    case 'f': sink = second_at(n); break;
    case 'g': reject(n, false); break;
    case 'h': reject(n, true); break;
    case 'i': race(n); break;
    case 'j': race_other(); break;
    case 'k': sink = shift(n); break;
    case 'l': sink = divide(n); break;
    case 'm': grab(n); break;
    case 'n': spin(); break;
    case 'o': sink = walk(n); break;
    case 'p': quit(n); break;
    case 'q': lose(n); break;
    case 'r': on_stack(n); break;
    }
    return 0;
}
#ifdef MAIN
int main(int, char **argv) { return LLVMFuzzerTestOneInput((const uint8_t *) argv[1], 2); }
#endif
