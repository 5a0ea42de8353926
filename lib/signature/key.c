#include "signature/key.h"

#include "signature/name.h"
#include "signature/runtime.h"

enum {
    UNKNOWN_FUNCTIONS_MAX = 12,
    OFFSETS_MAX = 16,
};

void key_add(BugKey *key, Span field) {
    if (!span_is_empty(field))
        buffer_append(&key->text, field.at, span_size(field));
    buffer_puts(&key->text, "\n");
}

void key_done(BugKey *key) {
    buffer_done(&key->text);
    buffer_done(&key->title);
    buffer_done(&key->positions);
    strv_done(&key->functions);
}

void key_add_number(BugKey *key, int64_t number) {
    buffer_printf(&key->text, "%lld\n", (long long) number);
}

void key_add_position(BugKey *key, const Frame *frame) {
    if (frame && (frame->place.line > 0 || !span_is_empty(frame->module)))
        buffer_printf(&key->positions, "%.*s:%lld:%lld %.*s\n", SPAN_ARGS(frame->place.file),
                      (long long) frame->place.line, (long long) frame->place.column,
                      SPAN_ARGS(frame->module));
}

void key_add_function(BugKey *key, const Frame *frame, const char *preposition) {
    const FunctionName name = frame_name(frame);
    key_add(key, name_span(&name));
    strv_add(&key->functions, name.text);
    key_add(key, span_of(name.trait, strlen(name.trait)));
    key_add(key, place_file_name(frame->place));
    key_add(key, frame->source);
    key_add_position(key, frame);
    if (span_is_empty(key->place.file))
        key->place = frame->place;
    if (preposition)
        buffer_printf(&key->title, " %s %s", preposition, name.text);
}

void key_add_offsets(BugKey *key, Stack stack) {
    key->weak = true;
    if (stack.at == stack.end)
        return;
    stack = stack_without_engine(stack);
    const Frame *shown = NULL;
    int added = 0;
    for (const Frame *frame = stack.at; frame < stack.end && added < OFFSETS_MAX; frame++) {
        if (frame->owner == OWNER_RUNTIME) {
            if (frame_in_system_library(frame) && added <= HANDLER_FRAMES && frame + 2 < stack.end &&
                !frame_in_system_library(frame + 1))
                shown = NULL;
            continue;
        }
        key_add(key, frame_identity(frame));
        key_add_position(key, frame);
        if (!shown && frame_is_nameless(frame))
            shown = frame;
        added++;
        if (frame_is_harness(frame))
            break;
    }
    if (shown)
        buffer_printf(&key->title, " in %.*s", SPAN_ARGS(shown->module));
}

/* Adds the unknown frames between the failure and own, which may be a library's. A bug in such a library then
 * gets one id for each caller. That does less harm than merging all the bugs that pass through the library.
 * Returns the deepest frame that was added, or NULL. */
static const Frame *add_unknown(BugKey *key, const Frame *deepest, const Frame *own) {
    const Frame *added[UNKNOWN_FUNCTIONS_MAX] = { NULL };
    size_t count = 0;
    for (const Frame *frame = deepest; frame < own && count < ARRAY_SIZE(added); frame++) {
        if (frame->owner == OWNER_RUNTIME || span_is_empty(frame_identity(frame)))
            continue;
        size_t i = 0;
        while (i < count && !span_equals(frame_identity(added[i]), frame_identity(frame)))
            i++;
        if (i < count) /* the depth of a recursion comes from the input */
            continue;
        added[count++] = frame;
        const FunctionName name = frame_name(frame);
        key_add(key, frame_is_nameless(frame) ? frame->module : name_span(&name));
        strv_add(&key->functions, name.text);
        key->weak |= frame_is_nameless(frame);
        key_add_position(key, frame);
    }
    return added[0];
}

const Frame *key_add_first_own(BugKey *key, Stack *stack) {
    const Stack whole = *stack;
    const Frame *own = stack_take_own(stack);
    if (!own) {
        key_add_offsets(key, whole);
        return NULL;
    }
    const Frame *unknown = add_unknown(key, whole.at, own);
    const bool by_harness = frame_is_harness(own);
    if (unknown) {
        const FunctionName name = frame_name(unknown);
        buffer_printf(&key->title, " %s %.*s", by_harness ? "in" : "via",
                      SPAN_ARGS(frame_is_nameless(unknown) ? unknown->module : name_span(&name)));
    }
    key_add_function(key, own, unknown && by_harness ? NULL : "in");
    key->per_target |= by_harness;
    return own;
}

void key_add_place(BugKey *key, Place place) {
    /* Every Rust crate has a lib.rs, so the path below src/ is used. The folders above it differ between
     * builds, and only the crate's name is taken from them. */
    Span file = span_after_last(place.file, '/');
    for (Span rest = place.file; span_ends(file, ".rs") && span_take_through(&rest, "src/");)
        file = rest;
    key_add(key, file);
    Span crate = { place.file.at, file.at };
    if (span_ends(crate, "/src/") && (span_has(crate, "/registry/") || !span_starts(crate, "/"))) {
        crate.end -= strlen("/src/");
        key_add(key, span_after_last(crate, '/'));
    }
    key_add_number(key, place.line);
    key_add_number(key, place.column);
    buffer_printf(&key->title, " at %.*s:%lld", SPAN_ARGS(file), (long long) place.line);
    key->place = place;
    key_add_position(key, &(Frame){ .place = place });
}
