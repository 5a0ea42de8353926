// Unreached code of each kind. An input of one byte chooses a handler, and "lib!" passes the only blocker.
#include <stddef.h>
#include <stdint.h>
#include <string.h>

extern "C" int LLVMFuzzerInitialize(const int *argc, char ***argv);
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern "C" int linked_classify(const uint8_t *data, size_t size);

#define APART extern "C" __attribute__((noinline))

static volatile int sink;

APART void make_tables() {
    for (int i = 0; i < sink + 3; i++)
        if (i == sink)
            sink = 0;
}

APART void need_tables() {
    static bool made;
    if (!made)
        make_tables();
    made = true;
}

APART void first_handler() {
    sink = 1;
}

APART void second_handler() {
    if (sink > 5)
        sink = 2;
}

APART void may_throw(size_t size) {
    if (size > 1000000)
        throw 1;
}

APART void recover() {
    if (sink > 6)
        sink = 3;
}

APART void helper_of_unused() {
    if (sink > 7)
        sink = 4;
}

APART void unused() {
    helper_of_unused();
}

void (*handlers[])() = { first_handler, second_handler };

int LLVMFuzzerInitialize(const int *, char ***) {
    need_tables();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    need_tables();
    try {
        may_throw(size);
    } catch (int) {
        recover();
    }
    if (size == 1)
        handlers[data[0] % 2]();
    if (size == 4 && memcmp(data, "lib!", 4) == 0) // the blocker
        sink = linked_classify(data, size);
    return 0;
}
