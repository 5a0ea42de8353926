/* Reads a time of day: "T", then HH:MM.
 *
 * The planted bugs are two asserts that the parser does not live up to. They stand in one function,
 * so their stacks name the same functions, and only the line and the message tell them apart. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* The value of two digits, or -1. */
static int two_digits(const uint8_t *text) {
    if (text[0] < '0' || text[0] > '9' || text[1] < '0' || text[1] > '9')
        return -1;
    return (text[0] - '0') * 10 + (text[1] - '0');
}

static int minute_of_day(int hour, int minute) {
    assert(hour < 24);
    assert(minute < 60);
    return hour * 60 + minute;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 6 || data[0] != 'T' || data[3] != ':')
        return 0;

    const int hour = two_digits(data + 1), minute = two_digits(data + 4);
    if (hour >= 0 && hour <= 24 && minute >= 0 && minute <= 60) /* the bugs: both are off by one */
        (void) minute_of_day(hour, minute);
    return 0;
}
