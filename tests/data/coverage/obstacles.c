/* Ten fuzz targets, in C or C++, of which -DOBSTACLE=N chooses one. Each reads a header, which fuzzing covers
 * but for a few error paths. Then comes one obstacle, on the line marked with its number, and behind that the
 * records. encode() is larger than all of this, and nothing calls it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#if OBSTACLE == 5
#include <string_view>
#endif
extern "C" {
#endif
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void encode(const uint8_t *data, size_t size);
#ifdef __cplusplus
}
#endif

#define MAGIC "-----BEGIN THE RECORDS OF A FORMAT WHOSE MAGIC IS LONGER THAN THE ENGINE'S TABLE-----"

#define STEP(n)                                                                                              \
    if (data[(n) % size] == (uint8_t) (n))                                                                   \
        sink += (n);
#define STEPS_4(n) STEP(n) STEP((n) + 1) STEP((n) + 2) STEP((n) + 3)
#define STEPS_16(n) STEPS_4(n) STEPS_4((n) + 4) STEPS_4((n) + 8) STEPS_4((n) + 12)

typedef enum Mode {
    MODE_PLAIN,
    MODE_QUIET,
    MODE_LOUD,
    MODE_TERSE,
    MODE_WIDE,
    MODE_RECORDS,
} Mode;

static volatile unsigned sink;

/* No caller sets these. */
Mode mode;
int verbose;

__attribute__((noinline)) static void complain(const uint8_t *data, size_t size) {
    STEPS_4(200)
    fputs("bad input\n", stderr);
}

static void read_field(const uint8_t *data, size_t size) {
    STEPS_16(32)
}

__attribute__((noinline)) static void read_value(const uint8_t *data, size_t size) {
    STEPS_16(64)
}

static void read_records(const uint8_t *data, size_t size) {
    for (size_t at = 0; at < size; at++)
        switch (data[at] % 8) {
        case 0:
            read_field(data + at, size - at);
            break;
        case 1:
            read_value(data + at, size - at);
            break;
        case 2:
            sink *= 3;
            break;
        case 3:
            sink >>= 1;
            break;
        case 4:
            complain(data, size);
            break;
        default:
            return;
        }
}

void encode(const uint8_t *data, size_t size) {
    STEPS_16(0) STEPS_16(16) STEPS_16(96) STEPS_16(112) STEPS_16(128) STEPS_16(144)
}

static uint64_t hash(const uint8_t *data, size_t size) {
    uint64_t sum = 14695981039346656037U;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ data[i]) * 1099511628211U;
    return sum;
}

/* The sum covers its own field too, so the engine cannot copy it from a comparison. */
__attribute__((noinline)) static int is_intact(const uint8_t *data, size_t size) {
    return hash(data, size) == 0x1122334455667788;
}

static void read_body(const uint8_t *data, size_t size) {
#if OBSTACLE == 1
    if (hash(data, size) != 0) /* obstacle 1: a checksum */
        return;
#elif OBSTACLE == 2
    if (!is_intact(data, size)) { /* obstacle 2: a checksum that a function checks */
        sink++;
        return;
    }
#elif OBSTACLE == 3
    uint64_t stored;
    memcpy(&stored, data, sizeof stored);
    if (data[8] != 'S' || stored != hash(data, size)) /* obstacle 3: a checksum after a tag */
        return;
#elif OBSTACLE == 4
    char start[sizeof MAGIC] = "";
    memcpy(start, data, size < sizeof start ? size : sizeof start - 1);
    if (memcmp(start, MAGIC, sizeof MAGIC) != 0) /* obstacle 4: a long magic string */
        return;
#elif OBSTACLE == 5
    char text[128] = "";
    for (size_t i = 0; i < size && i + 1 < sizeof text; i++)
        text[i] = (char) (data[i] ^ i);
#ifdef __cplusplus
    if (std::string_view(text, sizeof MAGIC - 1) != MAGIC) /* obstacle 5: a masked magic string */
#else
    if (strcmp(text, MAGIC) != 0) /* obstacle 5: a masked magic string */
#endif
        return;
#elif OBSTACLE == 6
    if (mode != MODE_RECORDS) /* obstacle 6: a mode that is never set */
        return;
#elif OBSTACLE == 7
    switch (mode + data[4] % 5) { /* obstacle 7: one mode of a switch */
    case MODE_PLAIN:
        sink = 1;
        return;
    case MODE_QUIET:
        sink += 2;
        return;
    case MODE_LOUD:
        sink *= 5;
        return;
    case MODE_TERSE:
        sink <<= 1;
        return;
    case MODE_WIDE:
        sink ^= 9;
        return;
    case MODE_RECORDS:
        break;
    default:
        abort();
    }
#elif OBSTACLE == 8
    if (!getenv("READ_THE_RECORDS")) /* obstacle 8: a mode from the environment */
        return;
#elif OBSTACLE == 9
    if (size < 100000) /* obstacle 9: a length */
        return;
#elif OBSTACLE == 10
    enum {
        PAGE = 8192
    };
    for (; size >= PAGE; data += PAGE, size -= PAGE) /* obstacle 10: a length that a loop needs */
        read_records(data, PAGE);
    return;
#endif
    read_records(data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 12)
        return 0;
    uint8_t *copy = (uint8_t *) malloc(size);
    if (!copy) {
        complain(data, size);
        return 0;
    }
    memcpy(copy, data, size);
    STEPS_4(1)
    if (verbose) {
        STEPS_4(8)
        complain(data, size);
    }
    read_body(copy, size);
    free(copy);
    return 0;
}
