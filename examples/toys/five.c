/* Obeys one command: a word of four letters, a byte as its argument, and then anything.
 *
 * Five bugs are planted, and -DFIXED=n compiles bug n out:
 *   1  "peek" reads past its table          2  "drop" reads a note that it has freed
 *   3  "hour" fails an assert               4  "mins" fails another, in the same function
 *   5  "find" follows a null pointer
 * Each takes an argument of 200 or more, which no seed has. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef FIXED
#define FIXED 0
#endif

enum {
    WORD_SIZE = 4,
    LIMIT = 200,
};

static volatile int answer;

static void peek(int index) {
    uint8_t *table = calloc(LIMIT, 1);
    if (index < LIMIT || FIXED != 1)
        answer = table[index < LIMIT ? index : LIMIT];
    free(table);
}

static void drop(int age) {
    int *note = calloc(1, sizeof *note);
    free(note);
    if (age >= LIMIT && FIXED != 2)
        answer = *note; /* NOLINT(clang-analyzer-unix.Malloc): planted */
}

static void set_alarm(int hours, int minutes) {
#if FIXED != 3
    assert(hours < LIMIT);
#endif
#if FIXED != 4
    assert(minutes < LIMIT);
#endif
    answer = hours * 60 + minutes;
}

static void find(int key) {
    static const int entry = 1;
    const int *found = key < LIMIT ? &entry : NULL;
    if (found || FIXED != 5)
        answer = *found; /* NOLINT(clang-analyzer-core.NullDereference): planted */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= WORD_SIZE)
        return 0;

    const int argument = data[WORD_SIZE];
    if (memcmp(data, "peek", WORD_SIZE) == 0)
        peek(argument);
    else if (memcmp(data, "drop", WORD_SIZE) == 0)
        drop(argument);
    else if (memcmp(data, "hour", WORD_SIZE) == 0)
        set_alarm(argument, 0);
    else if (memcmp(data, "mins", WORD_SIZE) == 0)
        set_alarm(0, argument);
    else if (memcmp(data, "find", WORD_SIZE) == 0)
        find(argument);
    return 0;
}
