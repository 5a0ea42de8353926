/* Any text has a well-formed signature, the same each time, and a bounded excerpt. */
#include "signature/signature.h"

#include "base/text.h"
#include "signature/excerpt.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition)
        abort();
}

static bool is_text(const char *text) {
    return !text || utf8_is_valid(text, strlen(text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *) data;
    const SignatureOptions options = { .target = size % 2 ? "target" : NULL,
                                       .pattern = size % 31 ? NULL : "in ([a-z]+)",
                                       .hung = size % 7 == 0 };
    CLEANUP(signature_done) Signature first = signature_of(text, size, &options);
    CLEANUP(signature_done) Signature second = signature_of(text, size, &options);
    require(strspn(first.id, "0123456789abcdef") == SIGNATURE_ID_SIZE && streq(first.id, second.id));
    require(is_text(first.title) && is_text(first.shape) && is_text(first.results) && is_text(first.file));
    require(!strpbrk(first.title, "\t\n"));
    require(streq(first.site, second.site) && (first.found || !first.site[0]));
    require(first.found || first.weak);

    CLEANUP(buffer_done) Buffer output = { 0 };
    for (size_t copies = size % 512 == 0 ? 40 : 1; size > 0 && copies > 0; copies--)
        excerpt_append(&output, text, size);
    excerpt_finish(&output);
    require(output.size <= EXCERPT_SIZE_MAX && utf8_is_valid(buffer_text(&output), output.size));
    return 0;
}
