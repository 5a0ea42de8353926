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

typedef enum Way {
    WAY_NONE,
    WAY_FIRST,
    WAY_SECOND,
} Way;

/* The engine sees no coverage here. So no input that fails once the file exists joins the corpus before,
 * where it would end each later job before that has found another. */
__attribute__((no_sanitize("coverage"))) static Way way_of(const uint8_t *data, size_t size) {
    const char *gate = getenv("SECOND");
    if (size < 4)
        return WAY_NONE;
    if (data[3] % 2 == 1)
        return WAY_FIRST;
    return gate && access(gate, F_OK) == 0 ? WAY_SECOND : WAY_NONE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Way way = way_of(data, size);
    if (way == WAY_NONE)
        return 0;
    const int is_second = way == WAY_SECOND;
#ifdef TWINS
    assert(!is_second);
    assert(is_second);
#endif
    return is_second ? read_trailer(data, size) : read_header(data, size);
}
