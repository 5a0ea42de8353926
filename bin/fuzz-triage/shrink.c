#include "shrink.h"

#include "base/text.h"
#include "digest/digest.h"

enum {
    /* Once an input is this small, it is worth trying tokens at every offset. */
    SMALL_SIZE = 64,
    TOKEN_SIZE_MAX = 4,
    REFUSED_MAX = 4096,
};

typedef struct Search {
    Buffer *input;
    ShrinkTest *test;
    void *context;
    Strv refused; /* digests */
    int error;
} Search;

static bool try_without(Search *search, size_t offset, size_t size) {
    CLEANUP(buffer_done) Buffer candidate = { 0 };
    char digest[SHA1_HEX_SIZE + 1];
    buffer_append(&candidate, search->input->data, search->input->size);
    buffer_erase(&candidate, offset, size);
    digest_sha1(candidate.data, candidate.size, digest);
    if (strv_contains(&search->refused, digest))
        return false;

    const int r = search->test(&candidate, search->context);
    if (r > 0)
        buffer_erase(search->input, offset, size);
    else if (r < 0)
        search->error = r;
    else if (search->refused.count < REFUSED_MAX)
        strv_add(&search->refused, digest);
    return r > 0;
}

/* A parser seldom reads past the failure, and bisection finds that point in few runs. */
static void cut_tail(Search *search) {
    for (size_t too_few = 0; too_few < search->input->size && !search->error;) {
        const size_t keep = too_few + (search->input->size - too_few) / 2;
        if (!try_without(search, keep, search->input->size - keep))
            too_few = keep + 1;
    }
}

static void sweep(Search *search, size_t width, size_t step) {
    for (size_t offset = 0; offset < search->input->size && !search->error;)
        if (!try_without(search, offset, MIN(width, search->input->size - offset)))
            offset += step;
}

int shrink(Buffer *input, ShrinkTest *test, void *context) {
    Search search = { .input = input, .test = test, .context = context };
    cut_tail(&search);
    for (size_t width = input->size / 2; width > 1; width = MIN(width, input->size) / 2)
        sweep(&search, width, width);
    for (size_t before = SIZE_MAX; input->size < before;) {
        before = input->size;
        sweep(&search, 1, 1);
        for (size_t width = 2; width <= TOKEN_SIZE_MAX && input->size <= SMALL_SIZE; width++)
            sweep(&search, width, 1);
    }
    strv_done(&search.refused);
    return search.error;
}
