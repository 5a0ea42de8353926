/* Walks the chunks of a file: "BOX", and then chunks that each start with a letter.
 *
 *     d BYTE      data
 *     j DISTANCE  the next chunk starts so many bytes, a digit, after the start of this one
 *
 * The planted bug is a hang: a jump of 0 leads to itself. hang.options keeps the timeout short. */
#include <stddef.h>
#include <stdint.h>

static unsigned sum_chunks(const uint8_t *data, size_t size) {
    unsigned sum = 0;
    for (size_t at = 0; at + 2 <= size;) {
        const uint8_t type = data[at], value = data[at + 1];
        if (type == 'd') {
            sum += value;
            at += 2;
        } else if (type == 'j' && value >= '0' && value <= '9') /* the bug: '0' should be '2' */
            at += (size_t) (value - '0');
        else
            break;
    }
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= 3 && data[0] == 'B' && data[1] == 'O' && data[2] == 'X')
        (void) sum_chunks(data + 3, size - 3);
    return 0;
}
