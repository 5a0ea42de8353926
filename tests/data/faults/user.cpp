// Bugs that pass through zork. The input is "NAME DIGIT", as for kinds.cpp.
#include <cstdint>
#include <cstring>

#include "zork.h"

#define TWO(kind, ...) APART void kind##_a(int n) { __VA_ARGS__; } APART void kind##_b(int n) { __VA_ARGS__; }
TWO(placed, zork::give_up(__FILE__, __LINE__))
TWO(streamed, (void) (zork::Line{ nullptr, n }))
TWO(silent, zork::give_up(nullptr, n))
TWO(lose, for (volatile int i = 0; i < 8; i = i + 1) zork::allocate(n))
TWO(copy, zork::copy(new char[4], 4 + n))

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
#define CALL(name, function) if (size == sizeof name + 1 && !memcmp(data, name, size - 2)) function(data[size - 1] - '0');
#define CALL_BOTH(kind) CALL(#kind "_a", kind##_a) CALL(#kind "_b", kind##_b)
    CALL_BOTH(placed) CALL_BOTH(streamed) CALL_BOTH(silent) CALL_BOTH(lose) CALL_BOTH(copy)
    CALL("list", zork::parse_list) CALL("map", zork::parse_map)
    return 0;
}
