/* Makes a libFuzzer target sleep between inputs, if it is linked with --wrap=LLVMFuzzerTestOneInput. It then
 * runs a few thousand a second, on a few percent of a core. A replay is over before the first pause. */
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

enum {
    INPUTS_PER_PAUSE = 200,
    PAUSE_USEC = 50000,
};

int run_input(const uint8_t *data, size_t size) __asm__("__real_LLVMFuzzerTestOneInput");
int pace_input(const uint8_t *data, size_t size) __asm__("__wrap_LLVMFuzzerTestOneInput");

/* It adds neither an edge to the coverage nor a frame to a report. */
__attribute__((no_sanitize("coverage"))) int pace_input(const uint8_t *data, size_t size) {
    static unsigned inputs;

    if (++inputs % INPUTS_PER_PAUSE == 0)
        (void) usleep(PAUSE_USEC);
    __attribute__((musttail)) return run_input(data, size);
}
