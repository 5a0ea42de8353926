/* Prints numbered lines of markup, finds something new five times a second, and fails with markup in
 * its message on the input "open sesame". */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static uint8_t novelties[4096] __attribute__((section("__libfuzzer_extra_counters"), used));

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static unsigned calls;

    /* A hash (FNV-1a), since libFuzzer learns the operands of a plain comparison. */
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ data[i]) * 0x100000001b3;
    assert(hash != 0x973571b0f8a8c691 && "<marquee onstart=alert()>");

    if (++calls % 20 == 0) {
        novelties[calls / 20 % sizeof novelties] = 1;
        (void) fprintf(stderr, "line %u </pre><marquee>&amp;<script>alert()</script>\n", calls / 20);
    }
    (void) usleep(10000);
    return 0;
}
