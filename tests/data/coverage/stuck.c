/* A fuzzer for each reason to be stuck. Build it with -DTOY=NAME, where NAME is one of the functions below.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef TOY
#define TOY blocked
#endif

static volatile unsigned sink;

/* Each use is a few edges of its own, which any fuzzer soon reaches. */
#define CHOICE(bit) (data[0] & (bit) ? sink++ : sink--)
#define CHOICES (CHOICE(1), CHOICE(2), CHOICE(4))

/* A comparison of this says nothing of the input. */
static uint64_t digest(const uint8_t *data, size_t size) {
    uint64_t sum = size;
    for (size_t i = 0; i < 2 && i < size; i++)
        sum = (sum ^ data[i * (size - 1)]) * 0x100000001b3;
    return sum;
}

void never_called(const uint8_t *data) {
    CHOICES, CHOICES, CHOICES, CHOICES;
}

static void handler(const uint8_t *data) {
    CHOICES;
}

static void (*volatile handlers[])(const uint8_t *data) = { NULL, handler };

static void body(const uint8_t *data) {
    CHOICES, CHOICES;
}

/* Only an input of 5000 bytes gets past the check: <b>more</b> than libFuzzer tries by itself. */
void blocked(const uint8_t *data, size_t size) {
    if (size * size == 25000000) /* the obstacle */
        body(data);
}

void indirect(const uint8_t *data, size_t size) {
    void (*const chosen)(const uint8_t *) = handlers[size == 5000];
    (chosen ?: body)(data);
}

void many_obstacles(const uint8_t *data, size_t size) {
    if (digest(data, size) == 1)
        CHOICES;
    if (digest(data, size) == 2)
        CHOICES;
    if (digest(data, size) == 3)
        CHOICES;
}

void long_inputs(const uint8_t *data, size_t size) {
    if (size >= 8)
        CHOICES;
    if (size >= 100)
        body(data);
}

void exhausted(const uint8_t *data, size_t size) {
    sink += (unsigned) size;
    CHOICES;
}

/* Opens one more door after every so many runs, up to 2,400,000. */
#define DOOR(number) (runs / 150000 == (number) ? sink++ : 0)
#define DOORS(first) (DOOR(first), DOOR((first) + 1), DOOR((first) + 2), DOOR((first) + 3))

void growing(const uint8_t *data, size_t size) {
    static unsigned runs;
    (void) data, (void) size;
    runs++;
    DOORS(0), DOORS(4), DOORS(8), DOORS(12);
}

void frail(const uint8_t *data, size_t size) {
    if (size > 2 && data[0] == 'x')
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0)
        TOY(data, size);
    return 0;
}
