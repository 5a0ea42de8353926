/* Reads a header: a byte for its version, and then NAME=VALUE.
 *
 * The planted bug is a crash: the versions from 0xc0 pass the check, and have no separator. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

static uint8_t separator_of(uint8_t version) {
    assert(version < 0xc0);
    return version < '2' ? '=' : ':';
}

static size_t name_length(const uint8_t *text, size_t size, uint8_t separator) {
    size_t length = 0;
    while (length < size && text[length] != separator && text[length] != '\n')
        length++;
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= 2 && data[0] >= '0') /* the bug: there is no upper bound */
        (void) name_length(data + 1, size - 1, separator_of(data[0]));
    return 0;
}
