/* Linked into the fuzzer of examples/compose with -Wl,--wrap=LLVMFuzzerTestOneInput, this puts the header
 * that the target wants before each input. An input is then a few bytes long, and triage minimises it in a
 * few replays instead of eighty. With UNHURRIED in its environment, it rests before each input. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER_SIZE = 14,
    TEXT_SIZE_MAX = 100, /* past what the fuzzer accepts */
};

int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Every mismatch has the same stack, so the symboliser's time would be spent for nothing. */
const char *__ubsan_default_options(void) {
    return "symbolize=0";
}

int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *target = getenv("FUZZ");
    uint8_t whole[HEADER_SIZE + TEXT_SIZE_MAX];

    if (getenv("UNHURRIED"))
        (void) usleep(1000);
    if (size > TEXT_SIZE_MAX)
        return 0;
    memcpy(whole, target && strcmp(target, "address_parse") == 0 ? "tally:address/" : "tally:compute/",
           HEADER_SIZE);
    memcpy(whole + HEADER_SIZE, data, size);
    return __real_LLVMFuzzerTestOneInput(whole, HEADER_SIZE + size);
}
