#include "signature/key.h"

#include "base/text.h"
#include "signature/helper.h"
#include "signature/name.h"
#include "signature/runtime.h"

enum {
    HELPERS_MAX = 3,
    UNKNOWN_FUNCTIONS_MAX = 12,
    OFFSETS_MAX = 16,
    CYCLE_NAMES_SHOWN = 3,
    CYCLE_TURNS_MIN = 3, /* in fewer, some function of the cycle may not have recurred yet */
    /* libFuzzer is linked as one piece that ends with main(), and this is more than its size. */
    ENGINE_SIZE = 0x40000,
    ENGINE_FRAMES_MIN = 4,
    HANDLER_FRAMES = 3, /* those of its signal handler, above the C library's */
};

typedef struct Stack {
    const Frame *at;
    const Frame *end;
} Stack;

void key_add(Key *key, Span field) {
    if (!span_is_empty(field))
        buffer_append(&key->text, field.at, span_size(field));
    buffer_puts(&key->text, "\n");
}

void key_done(Key *key) {
    buffer_done(&key->text);
    buffer_done(&key->title);
    buffer_done(&key->positions);
}

static void add_number(Key *key, int64_t number) {
    buffer_printf(&key->text, "%lld\n", (long long) number);
}

static void add_position(Key *key, const Frame *frame) {
    if (frame && (frame->place.line > 0 || !span_is_empty(frame->module)))
        buffer_printf(&key->positions, "%.*s:%lld:%lld %.*s\n", SPAN_ARGS(frame->place.file),
                      (long long) frame->place.line, (long long) frame->place.column,
                      SPAN_ARGS(frame->module));
}

static Stack stack_of(const Report *report, unsigned number) {
    Stack stack = { report->frames, report->frames + report->count };
    while (stack.at < stack.end && stack.at->stack < number)
        stack.at++;
    while (stack.at < stack.end && stack.end[-1].stack > number)
        stack.end--;
    return stack;
}

/* Code of the target's that has no symbols, unlike a stripped C library. */
static bool is_nameless(const Frame *frame) {
    return span_is_empty(frame->function) && !span_is_empty(frame->module) && frame->owner != OWNER_RUNTIME;
}

/* Has a name, and is not surely the runtime's. */
static bool may_be_own(const Frame *frame) {
    return !span_is_empty(frame->function) && frame->owner != OWNER_RUNTIME;
}

static bool is_own(const Frame *frame) {
    return may_be_own(frame) && frame->owner == OWNER_TARGET;
}

/* Consumes frames up to and including the next own one. NULL if there is none. */
static const Frame *take_own(Stack *stack) {
    for (; stack->at < stack->end; stack->at++)
        if (is_own(stack->at))
            return stack->at++;
    return NULL;
}

static void add_function(Key *key, const Frame *frame, const char *preposition) {
    const FunctionName name = frame_name(frame);
    key_add(key, name_span(&name));
    key_add(key, span_of(name.trait, strlen(name.trait)));
    key_add(key, place_file_name(frame->place));
    key_add(key, frame->source);
    add_position(key, frame);
    if (span_is_empty(key->place.file))
        key->place = frame->place;
    if (preposition)
        buffer_printf(&key->title, " %s %s", preposition, name.text);
}

static Span identity_of(const Frame *frame) {
    return span_is_empty(frame->function) ? frame->module : frame->function;
}

static uint64_t offset_of(const Frame *frame) {
    char digits[sizeof "0x" + 16] = "";
    const Span text = span_head(span_after_last(frame->module, '+'), sizeof digits - 1);
    if (!span_is_empty(text))
        memcpy(digits, text.at, span_size(text));
    return strtoull(digits, NULL, 16);
}

/* Without libFuzzer's nameless frames, which differ between fuzzing and a replay. */
static Stack without_engine(Stack stack) {
    const Frame *end = stack.end - 1; /* _start, unless the stack is a leak's */
    while (end > stack.at && !frame_in_system_library(end))
        end--;
    while (end > stack.at && frame_in_system_library(end))
        end--;
    const Frame *entry = end;
    while (end > stack.at && is_nameless(end) && offset_of(entry) - offset_of(end) < ENGINE_SIZE)
        end--;
    if (entry - end >= ENGINE_FRAMES_MIN && end > stack.at)
        stack.end = end + 1;
    return stack;
}

/* Nothing says which of these frames are the runtime's, so all of them count. */
static void add_offsets(Key *key, Stack stack) {
    key->weak = true;
    if (stack.at == stack.end)
        return;
    stack = without_engine(stack);
    const Frame *shown = NULL;
    int added = 0;
    for (const Frame *frame = stack.at; frame < stack.end && added < OFFSETS_MAX; frame++) {
        if (frame->owner == OWNER_RUNTIME) {
            if (frame_in_system_library(frame) && added <= HANDLER_FRAMES && frame + 2 < stack.end &&
                !frame_in_system_library(frame + 1))
                shown = NULL;
            continue;
        }
        key_add(key, identity_of(frame));
        add_position(key, frame);
        if (!shown && is_nameless(frame))
            shown = frame;
        added++;
        if (frame_is_harness(frame))
            break;
    }
    if (shown)
        buffer_printf(&key->title, " in %.*s", SPAN_ARGS(shown->module));
}

/* Adds the frames that lead from own to the failure and may be a library's. A bug that lies in them is then
 * split by its callers, which does less harm than to merge all the bugs that pass through them. Returns the
 * deepest, or NULL. */
static const Frame *add_unknown(Key *key, const Frame *deepest, const Frame *own) {
    const Frame *added[UNKNOWN_FUNCTIONS_MAX] = { NULL };
    size_t count = 0;
    for (const Frame *frame = deepest; frame < own && count < ARRAY_SIZE(added); frame++) {
        if (frame->owner == OWNER_RUNTIME || span_is_empty(identity_of(frame)))
            continue;
        size_t i = 0;
        while (i < count && !span_equals(identity_of(added[i]), identity_of(frame)))
            i++;
        if (i < count) /* the depth of a recursion comes from the input */
            continue;
        added[count++] = frame;
        const FunctionName name = frame_name(frame);
        key_add(key, is_nameless(frame) ? frame->module : name_span(&name));
        key->weak |= is_nameless(frame);
        add_position(key, frame);
    }
    return added[0];
}

/* Adds the first own frame with the unknown ones below it, and consumes them. Returns NULL, having added
 * offsets, if there is none. */
static const Frame *add_first_own(Key *key, Stack *stack) {
    const Stack whole = *stack;
    const Frame *own = take_own(stack);
    if (!own) {
        add_offsets(key, whole);
        return NULL;
    }
    const Frame *unknown = add_unknown(key, whole.at, own);
    const bool by_harness = frame_is_harness(own);
    if (unknown) {
        const FunctionName name = frame_name(unknown);
        buffer_printf(&key->title, " %s %.*s", by_harness ? "in" : "via",
                      SPAN_ARGS(is_nameless(unknown) ? unknown->module : name_span(&name)));
    }
    add_function(key, own, unknown && by_harness ? NULL : "in");
    key->per_target |= by_harness;
    return own;
}

static const Frame *first_own(Stack stack) {
    return take_own(&stack);
}

/* Consumes the rest of the calls within the file and the scope of an abort, and returns their caller. They
 * may be those of a logger that nothing gives away. NULL if the caller is in the same file or scope, or is
 * the harness. */
static const Frame *take_outside_caller(Stack *stack, const Frame *inside) {
    const Frame *frame = take_own(stack);
    while (frame && span_equals(frame->place.file, inside->place.file) && frames_share_scope(frame, inside))
        frame = take_own(stack);
    if (!frame || frame_is_harness(frame) || span_equals(frame->place.file, inside->place.file) ||
        frames_share_scope(frame, inside))
        return NULL;
    return frame;
}

/* Adds the first own frame, those of callers more, and the callers of any helpers among them. */
static void add_site(Key *key, const Report *report, Stack stack, int callers) {
    const Frame *origin = &report->failure.origin;
    if (!first_own(stack) && is_own(origin))
        stack = (Stack){ origin, origin + 1 };
    const Frame *const first = add_first_own(key, &stack), *frame = first;
    if (!frame)
        return;

    for (int helpers = 0; !frame_is_harness(frame);) {
        if (helpers < HELPERS_MAX && frame_is_helper(frame))
            helpers++;
        else if (callers-- == 0)
            break;
        frame = take_own(&stack);
        if (!frame) {
            key->weak |= report->cut;
            break;
        }
        /* Many harnesses may reach one bug, and a leak's stack may end before the harness. */
        if (frame_is_harness(frame))
            add_position(key, frame);
        else
            add_function(key, frame, "from");
    }
    if (!frame || frame_is_harness(frame))
        return;
    add_position(key, first_own(stack));
    if (report->failure.deliberate && frame != first && span_equals(frame->place.file, first->place.file) &&
        frames_share_scope(frame, first) && (frame = take_outside_caller(&stack, first)))
        add_function(key, frame, "from");
}

static void add_place(Key *key, Place place) {
    /* Every crate has a lib.rs, but the folder in which it was built is no part of its name. */
    Span file = span_after_last(place.file, '/');
    for (Span rest = place.file; span_ends(file, ".rs") && span_take_through(&rest, "src/");)
        file = rest;
    key_add(key, file);
    Span crate = { place.file.at, file.at };
    if (span_ends(crate, "/src/") && (span_has(crate, "/registry/") || !span_starts(crate, "/"))) {
        crate.end -= strlen("/src/");
        key_add(key, span_after_last(crate, '/'));
    }
    add_number(key, place.line);
    add_number(key, place.column);
    buffer_printf(&key->title, " at %.*s:%lld", SPAN_ARGS(file), (long long) place.line);
    key->place = place;
    add_position(key, &(Frame){ .place = place });
}

/* Only the title gets the function, since the same panic may come without a stack. */
static void add_named_place(Key *key, const Report *report) {
    const Place place = report->failure.origin.place;
    const Stack stack = stack_of(report, 1);
    add_place(key, place);
    const Frame *frame = stack.at;
    while (frame < stack.end && !may_be_own(frame))
        frame++;
    /* A panic that has unwound before it aborts is no longer on the stack. */
    if (frame < stack.end && (frame->place.line == place.line || !frame_is_harness(frame)))
        buffer_printf(&key->title, " in %s", frame_name(frame).text);
}

/* Such as "false" or "!ok", which a function may well assert twice. */
static bool is_one_word(Span expression) {
    (void) span_take(&expression, "!");
    (void) span_take_while(&expression, is_word);
    return span_is_empty(expression);
}

/* Whether the assertion is a library's, which holds its callers to their promises. */
static bool asserts_for_caller(const Frame *origin, Stack stack) {
    if (place_is_runtime(origin->place))
        return true;
    while (stack.at < stack.end && !may_be_own(stack.at))
        stack.at++;
    if (stack.at == stack.end)
        return false;
    return stack.at->owner == OWNER_UNKNOWN && !frame_is_harness(first_own(stack) ?: stack.at);
}

static void add_assertion(Key *key, const Report *report) {
    const Frame *origin = &report->failure.origin;
    Stack stack = stack_of(report, 1);
    if (span_is_empty(origin->function) || asserts_for_caller(origin, stack)) {
        add_site(key, report, stack, 0);
        return;
    }
    add_function(key, origin, "in");
    key->per_target = frame_is_harness(origin);
    if (is_one_word(report->failure.message))
        add_number(key, origin->place.line);
    if (!frame_is_helper(origin) || !is_one_word(report->failure.message)) {
        add_position(key, take_own(&stack));
        add_position(key, take_own(&stack));
        return;
    }
    (void) take_own(&stack);
    add_site(key, report, stack, 0);
}

/* The stack runs out at any point of the cycle, or in whatever the cycle calls. */
static void add_cycle(Key *key, const Report *report) {
    const Stack stack = stack_of(report, 1);
    size_t counts[REPORT_FRAMES_MAX] = { 0 }, most = 0;
    for (const Frame *frame = stack.at; frame < stack.end; frame++) {
        const Frame *first = stack.at;
        while (!span_equals(identity_of(first), identity_of(frame)))
            first++;
        const size_t count = ++counts[first - stack.at];
        most = MAX(most, count);
    }

    /* A sanitizer may fail to walk a stack that ran out in a function's first instructions. */
    const size_t turns_min = stack.end - stack.at == 1 && !report->cut ? 1 : 2;
    CLEANUP(strv_done) Strv names = { 0 };
    for (const Frame *frame = stack.at; frame < stack.end; frame++) {
        const size_t count = counts[frame - stack.at];
        if (count < turns_min || count * 8 < most || !(is_nameless(frame) || may_be_own(frame)))
            continue;
        key->weak |= is_nameless(frame);
        AUTO_FREE char *name = is_nameless(frame) ? xstrndup(frame->module.at, span_size(frame->module))
                                                  : xstrdup(frame_name(frame).text);
        if (!strv_contains(&names, name))
            strv_add(&names, name);
        if (span_is_empty(key->place.file))
            key->place = frame->place;
    }
    key->weak |= report->cut && most < CYCLE_TURNS_MIN;
    if (names.count == 0) {
        add_site(key, report, stack, 0);
        return;
    }
    strv_sort(&names);
    for (size_t i = 0; i < names.count; i++) {
        buffer_printf(&key->text, "%s\n", names.items[i]);
        buffer_printf(&key->positions, "%s\n", names.items[i]);
        if (i < CYCLE_NAMES_SHOWN)
            buffer_printf(&key->title, "%s%s", i ? ", " : " in ", names.items[i]);
    }
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(buffer_text(&((const Key *) a)->text), buffer_text(&((const Key *) b)->text));
}

/* Adds the sites of the first wanted stacks, in an order that the run does not choose. */
static void add_stacks(Key *key, const Report *report, size_t wanted, int callers) {
    const size_t count = MAX(MIN(report->stacks, report->count), 1);
    AUTO_FREE Key *sites = xcalloc(count, sizeof *sites);
    for (unsigned i = 0; i < count; i++)
        add_site(&sites[i], report, stack_of(report, i + 1), callers);
    qsort(sites, count, sizeof *sites, compare_keys);

    key->place = sites[0].place;
    key->weak = count < wanted;
    for (size_t i = 0; i < count; i++) {
        if (i < wanted) {
            buffer_puts(&key->text, buffer_text(&sites[i].text));
            buffer_puts(&key->positions, buffer_text(&sites[i].positions));
            buffer_printf(&key->title, "%s%s", i ? " and" : "", buffer_text(&sites[i].title));
            key->weak |= sites[i].weak;
            key->per_target |= sites[i].per_target;
        }
        key_done(&sites[i]);
    }
}

/* For want of a target's name: the function that the harness called, which changes least while a
 * loop runs. */
static void add_entry(Key *key, const Report *report) {
    Stack stack = stack_of(report, 1);
    const Frame *entry = take_own(&stack);
    for (const Frame *frame = entry; frame && !frame_is_harness(frame); frame = take_own(&stack))
        entry = frame;
    if (entry)
        add_function(key, entry, "in");
    else
        add_offsets(key, stack_of(report, 1));
}

static void add_hang(Key *key, Stack stack) {
    const Frame *deepest = stack.at;
    while (deepest < stack.end && !may_be_own(deepest) && !is_nameless(deepest))
        deepest++;
    if (deepest == stack.end || frame_is_harness(deepest))
        key->per_target = true;
    else
        (void) add_first_own(key, &stack);
}

/* Where an engine's timeout found the target. The deepest frame moves while a loop runs. */
static void add_sample(Key *key, Stack stack) {
    const Frame *handler = stack.at;
    while (handler < stack.end && handler - stack.at <= HANDLER_FRAMES && !frame_in_system_library(handler))
        handler++;
    if (handler < stack.end && frame_in_system_library(handler))
        stack.at = handler;
    if (stack.at < stack.end)
        stack = without_engine(stack);

    bool deepest = true;
    for (const Frame *frame = stack.at; frame < stack.end; frame++) {
        if (may_be_own(frame))
            buffer_printf(&key->positions, "%s\n", frame_name(frame).text);
        else if (!is_nameless(frame))
            continue;
        else if (!deepest)
            add_position(key, frame);
        deepest = false;
        if (frame_is_harness(frame))
            break;
    }
}

void key_add_location(Key *key, const Report *report, bool has_target) {
    const Failure *failure = &report->failure;
    const Place named = failure->origin.place;
    switch (failure->rule) {
    case RULE_SITE:
    case RULE_CALLER:
        add_site(key, report, stack_of(report, 1), failure->rule == RULE_CALLER);
        break;
    case RULE_ASSERTION:
        add_assertion(key, report);
        break;
    case RULE_PLACE:
        if (named.line > 0 && !place_is_runtime(named))
            add_named_place(key, report);
        else
            add_site(key, report, stack_of(report, 1), 0);
        break;
    case RULE_CYCLE:
        add_cycle(key, report);
        break;
    case RULE_RACE:
        add_stacks(key, report, 2, 0);
        break;
    case RULE_LEAK:
        add_stacks(key, report, 1, 1);
        break;
    case RULE_HANG:
        add_hang(key, stack_of(report, 1));
        return;
    case RULE_TARGET:
        key->per_target = true;
        if (!has_target && (failure->kind != KIND_OOM || report->count > 0))
            add_entry(key, report);
        buffer_clear(&key->positions);
        if (failure->kind == KIND_TIMEOUT)
            add_sample(key, stack_of(report, 1));
        return;
    }

    key->weak |= failure->unnamed;
    add_position(key, &failure->origin);
    if (key->weak && named.line > 0)
        add_place(key, named);
    if (key->weak && (report->count == 0 || report->cut))
        key_add(key, failure->clue);
}
