/* Linked into a libFuzzer target with -Wl,--wrap=LLVMFuzzerTestOneInput, this makes it rest before each
 * input. It then takes a few percent of a core, and leaves the rest to the tests that run beside it. */
#include <stdint.h>
#include <unistd.h>

int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void) usleep(1000);
    return __real_LLVMFuzzerTestOneInput(data, size);
}
