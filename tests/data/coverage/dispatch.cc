// Three targets in one binary, of which the variable FUZZ chooses one. The second is the smallest.
#include <stdint.h>
#include <stdlib.h>

#include <string>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static volatile unsigned sink;

template <int steps> static void read_all(const uint8_t *data, size_t size) {
    if (data[steps % size] == steps)
        sink = steps;
    if constexpr (steps % 100 > 0)
        read_all<steps - 1>(data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const std::string target = getenv("FUZZ");

    if (target == "first")
        read_all<130>(data, size);
    else if (target == "second") {
        if (size > 1000) // the blocker
            read_all<10>(data, size);
    } else if (target == "the third")
        read_all<230>(data, size);
    return 0;
}
