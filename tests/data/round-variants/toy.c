/* With -DOVERFLOW, an input that starts with 'o' reads past its end, which only ASan sees. With -DTRAP, one
 * that starts with 't' traps. */
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static volatile uint8_t sink;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
#ifdef OVERFLOW
    if (data[0] == 'o')
        sink = data[size];
#endif
#ifdef TRAP
    if (data[0] == 't')
        __builtin_trap();
#endif
    if (data[0] == 'a')
        sink = 1;
    return 0;
}
