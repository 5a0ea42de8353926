/* A parser of records, most of which lies behind a seal that no fuzzer guesses. It also has a function that
 * nothing calls, and one that only a pointer leads to. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define APART __attribute__((noinline))
#define EACH_LETTER(text, size, last)                                                                        \
    for (size_t i = 0; i < (size); i++)                                                                      \
        if ((text)[i] >= 'a' && (text)[i] <= (last))                                                         \
    seen++

static volatile unsigned seen;

APART static void read_fields(const uint8_t *data, size_t size) {
    EACH_LETTER(data, size, 'c');
    EACH_LETTER(data, size, 'm');
    EACH_LETTER(data, size, 'z');
}

APART void write_fields(const uint8_t *data, size_t size) {
    EACH_LETTER(data, size, 'b');
    EACH_LETTER(data, size, 'd');
    EACH_LETTER(data, size, 'f');
    EACH_LETTER(data, size, 'h');
}

APART static void log_nothing(const uint8_t *data, size_t size) {
    seen += data && size;
}

APART static void log_letters(const uint8_t *data, size_t size) {
    EACH_LETTER(data, size, 'z');
}

static void (*volatile loggers[])(const uint8_t *, size_t) = { log_nothing, log_letters };

APART static void read_record(const uint8_t *data, size_t size) {
    uint64_t seal;

    memcpy(&seal, data, sizeof seal);
    if (seal * seal * seal == UINT64_C(0x5bd1e9955bd1e995)) /* the obstacle */
        read_fields(data + sizeof seal, size - sizeof seal);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    loggers[0](data, size);
    if (size > sizeof(uint64_t) && data[0] == 'M')
        read_record(data + 1, size - 1);
    return 0;
}
