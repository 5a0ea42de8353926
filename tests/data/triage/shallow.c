/* Fails for most inputs, at once. While the file that $SECOND names exists, some inputs fail in a second way.
 * With -DTWINS, the two ways are assertions of one function. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static int read_header(const uint8_t *data, size_t size) {
    return data[size];
}

static int read_trailer(const uint8_t *data, size_t size) {
    return data[size + 1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4)
        return 0;
    const char *gate = getenv("SECOND");
    const int is_second = data[3] % 2 == 0 && gate && access(gate, F_OK) == 0;
    if (data[3] % 2 == 0 && !is_second)
        return 0;
#ifdef TWINS
    assert(!is_second);
    assert(is_second);
#endif
    return is_second ? read_trailer(data, size) : read_header(data, size);
}
