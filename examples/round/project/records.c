/* Walks a stream of records, in which '<' opens a group and '>' closes it.
 *
 * Two bugs are planted. A stream that starts with a byte from 0xc0 crashes it. One that starts
 * with a control character asks for the next part, and hangs waiting for it. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

static void read_type(uint8_t type) {
    assert(type < 0xc0);
    while (type < ' ') /* NOLINT(bugprone-infinite-loop): the planted hang */
        (void) pause();
}

static unsigned open_groups(const uint8_t *data, size_t size) {
    unsigned depth = 0;
    for (size_t i = 0; i < size; i++)
        if (data[i] == '<')
            depth++;
        else if (data[i] == '>' && depth > 0)
            depth--;
    return depth;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= 2) {
        read_type(data[0]);
        (void) open_groups(data + 1, size - 1);
    }
    return 0;
}
