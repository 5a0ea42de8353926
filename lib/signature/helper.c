#include "signature/helper.h"

#include <strings.h>

#include "signature/name.h"

enum {
    LOGGER_NAME_SIZE_MAX = 7 /* such as "spdlog" */
};

/* clang-format off */
static const char *const failing_words[] = {
    "die", "fatal", "panic", "abort", "fail", "failed", "failure", "assert", "assertion", "unreachable",
    "throw", "raise", "terminate", NULL,
};
static const char *const reporting_words[] = {
    "log", "logf", "logger", "logging", "check", "checks", "asserts", "verify", "require", "ensure", "error",
    "bug", "crash", "halt", NULL,
};
static const char *const allocating_words[] = {
    "xmalloc", "xcalloc", "xrealloc", "xstrdup", "malloc", "calloc", "realloc", "alloc", "allocate", "strdup",
    NULL,
};
static const char *const allocator_words[] = { "allocator", "arena", "pool", "slab", NULL };
static const char *const other_helper_words[] = { "error", "check", "verify", "free", "memcpy", NULL };
/* clang-format on */

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

/* Consumes the last word of a name in snake_case, CamelCase or CAPITALS. Empty if it ends otherwise. */
static Span take_last_word(Span *name) {
    Span word = { name->end, name->end };
    while (word.at > name->at && is_lower(word.at[-1]))
        word.at--;
    const bool capitals = span_is_empty(word);
    while (word.at > name->at && is_upper(word.at[-1]) && (capitals || is_lower(*word.at)))
        word.at--;
    name->end = word.at;
    return word;
}

static bool is_among(Span word, const char *const *words) {
    for (; *words; words++)
        if (strlen(*words) == span_size(word) && strncasecmp(*words, word.at, span_size(word)) == 0)
            return true;
    return false;
}

static bool last_word_is_among(const Frame *frame, const char *const *words) {
    const FunctionName name = frame_name(frame);
    Span text = name_span(&name);
    return is_among(take_last_word(&text), words);
}

bool frame_has_role(const Frame *frame, HelperRole role) {
    return last_word_is_among(frame, role == HELPER_FAILING ? failing_words : allocating_words);
}

static bool word_suggests(Span word, HelperRole role) {
    if (role == HELPER_ALLOCATING)
        return is_among(word, allocating_words) || is_among(word, allocator_words);
    return is_among(word, failing_words) || is_among(word, reporting_words) ||
           (span_ends(word, "log") && span_size(word) <= LOGGER_NAME_SIZE_MAX);
}

static bool name_suggests(Span name, HelperRole role) {
    while (!span_is_empty(name)) {
        const Span word = take_last_word(&name);
        if (span_is_empty(word))
            name.end--;
        else if (word_suggests(word, role))
            return true;
    }
    return false;
}

bool frame_may_have_role(const Frame *frame, HelperRole role) {
    const FunctionName name = frame_name(frame);
    /* A logger that is used with << prints and aborts in the destructor of its message. */
    if (role == HELPER_FAILING && span_has(name_span(&name), "::~"))
        return true;
    return name_suggests(name_span(&name), role) || name_suggests(place_file_name(frame->place), role);
}

bool frame_is_helper(const Frame *frame) {
    return frame_has_role(frame, HELPER_FAILING) || frame_has_role(frame, HELPER_ALLOCATING) ||
           last_word_is_among(frame, other_helper_words);
}
