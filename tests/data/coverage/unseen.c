/* A harness with counters outside the sancov sections: EXTRA that libFuzzer finds by itself, and as many
 * as the variable ON_HEAP says, which it is told of as by the runtimes of Python and Java. */
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void add_counters(uint8_t *start, uint8_t *end) __asm__("__sanitizer_cov_8bit_counters_init");
void add_places(uintptr_t *start, uintptr_t *end) __asm__("__sanitizer_cov_pcs_init");

#ifdef EXTRA
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t extra[EXTRA];
#endif

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *wanted = getenv("ON_HEAP");
    const size_t count = wanted ? strtoul(wanted, NULL, 10) : 0;
    static uint8_t *counters;
    static uintptr_t *places;

    (void) argc;
    (void) argv;
    if (count == 0)
        return 0;
    counters = calloc(count, 1);
    places = calloc(2 * count, sizeof *places);
    add_counters(counters, counters + count);
    add_places(places, places + 2 * count);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void) data;
    (void) size;
    return 0;
}
