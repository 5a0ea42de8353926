#include "signature/rule.h"

#include "base/text.h"
#include "signature/helper.h"
#include "signature/name.h"
#include "signature/runtime.h"

enum {
    HELPERS_MAX = 3,
    LIBRARY_DEPTH_MAX = 5,
    CYCLE_NAMES_SHOWN = 3,
    CYCLE_REPEATS_MIN = 3, /* with fewer, a function of the cycle may not have recurred yet */
};

/* Consumes the own frames that are in the same file and scope as inside, since they may be a logger's whose
 * names do not show it. Returns their caller. NULL if the caller is the harness, or is in that file or that
 * scope. */
static const Frame *take_outside_caller(Stack *stack, const Frame *inside) {
    const Frame *frame = stack_take_own(stack);
    while (frame && span_equals(frame->place.file, inside->place.file) && frames_in_same_scope(frame, inside))
        frame = stack_take_own(stack);
    if (!frame || frame_is_harness(frame) || span_equals(frame->place.file, inside->place.file) ||
        frames_in_same_scope(frame, inside))
        return NULL;
    return frame;
}

static Span folder_of(const Frame *frame) {
    return (Span){ frame->place.file.at, place_file_name(frame->place).at };
}

/* Finds the caller of what may be a small library within the target, whatever its names. That is a few calls
 * that end in an abort or an allocation and lie in one folder, while their caller lies in another. For an
 * abort, another file is enough. stack holds the frames that follow deepest. NULL if there is no such caller,
 * or it is the harness. */
static const Frame *caller_of_library(Stack stack, const Frame *deepest, bool aborts) {
    const Frame *outside_file = NULL, *frame;
    for (int left = LIBRARY_DEPTH_MAX; left > 0 && (frame = stack_take_own(&stack)); left--) {
        if (frame_is_harness(frame) || !frame_has_source(frame))
            break;
        if (!span_equals(folder_of(frame), folder_of(deepest)))
            return frame;
        if (aborts && !outside_file && !span_equals(frame->place.file, deepest->place.file))
            outside_file = frame;
    }
    return outside_file;
}

/* Adds the first own frame, and then as many of its callers as the argument says. Each helper among them,
 * such as die(), adds one more caller. */
static void add_site(BugKey *key, const Report *report, Stack stack, int callers) {
    const Frame *origin = &report->failure.origin;
    if (!stack_first_own(stack) && frame_is_own(origin))
        stack = (Stack){ origin, origin + 1 };
    const Frame *const first = key_add_first_own(key, &stack), *frame = first;
    if (!frame)
        return;
    const bool aborts = report->failure.deliberate && report->failure.rule == RULE_CALLER;
    const Frame *user =
        aborts || report->failure.kind == KIND_LEAK ? caller_of_library(stack, first, aborts) : NULL;

    for (int helpers = 0; !frame_is_harness(frame);) {
        if (helpers < HELPERS_MAX && frame_is_helper(frame))
            helpers++;
        else if (callers-- == 0)
            break;
        frame = stack_take_own(&stack);
        if (!frame) {
            key->weak |= report->cut;
            break;
        }
        /* The harness stays out of the id: many harnesses may reach one bug, and a leak's stack may end
         * before the harness. */
        if (frame_is_harness(frame))
            key_add_position(key, frame);
        else
            key_add_function(key, frame, "from");
    }
    if (!frame || frame_is_harness(frame))
        return;
    key_add_position(key, stack_first_own(stack));
    if (user && user > frame)
        key_add_function(key, user, "from");
    else if (report->failure.deliberate && frame != first &&
             span_equals(frame->place.file, first->place.file) && frames_in_same_scope(frame, first) &&
             (frame = take_outside_caller(&stack, first)))
        key_add_function(key, frame, "from");
}

/* Adds the file and line that the message names. The function goes only into the title, since the same panic
 * may come without a stack. */
static void add_named_place(BugKey *key, const Report *report) {
    const Place place = report->failure.origin.place;
    const Stack stack = stack_of(report, 1);
    key_add_place(key, place);
    const Frame *frame = stack.at;
    while (frame < stack.end && !frame_may_be_own(frame))
        frame++;
    /* A panic that has unwound before it aborts is no longer on the stack. */
    if (frame < stack.end && (frame->place.line == place.line || !frame_is_harness(frame)))
        buffer_printf(&key->title, " in %s", frame_name(frame).text);
}

/* Whether the expression is one like "false" or "!ok", which a function may well assert in two places. */
static bool is_one_word(Span expression) {
    (void) span_take(&expression, "!");
    (void) span_take_while(&expression, is_word);
    return span_is_empty(expression);
}

/* Whether the function asserts whatever its caller hands it. */
static bool asserts_its_argument(const Frame *origin, Span expression) {
    static const Span names[] = { WORD("cond"), WORD("condition"), WORD("expr"), WORD("expression"),
                                  WORD("predicate") };
    return (frame_is_helper(origin) && is_one_word(expression)) ||
           SPAN_MATCHES(expression, MATCH_WHOLE, names);
}

/* Whether the assertion is in a library, where it checks what the caller passed. The bug is then the
 * caller's. */
static bool asserts_for_caller(const Frame *origin, Stack stack) {
    if (place_is_runtime(origin->place))
        return true;
    while (stack.at < stack.end && !frame_may_be_own(stack.at))
        stack.at++;
    if (stack.at == stack.end)
        return false;
    return stack.at->owner == OWNER_UNKNOWN && !frame_is_harness(stack_first_own(stack) ?: stack.at);
}

static void add_assertion(BugKey *key, const Report *report) {
    const Frame *origin = &report->failure.origin;
    Stack stack = stack_of(report, 1);
    if (span_is_empty(origin->function) || asserts_for_caller(origin, stack)) {
        add_site(key, report, stack, 0);
        return;
    }
    key_add_function(key, origin, "in");
    key->per_target = frame_is_harness(origin);
    if (is_one_word(report->failure.message))
        key_add_number(key, origin->place.line);
    if (!asserts_its_argument(origin, report->failure.message)) {
        key_add_position(key, stack_take_own(&stack));
        key_add_position(key, stack_take_own(&stack));
        return;
    }
    (void) stack_take_own(&stack);
    add_site(key, report, stack, 0);
}

/* For a stack overflow. The stack may run out at any point of the recursion, or in anything that it calls, so
 * the key is the sorted set of the functions that recur. */
static void add_cycle(BugKey *key, const Report *report) {
    const Stack stack = stack_of(report, 1);
    size_t counts[REPORT_FRAMES_MAX] = { 0 }, most = 0;
    for (const Frame *frame = stack.at; frame < stack.end; frame++) {
        const Frame *first = stack.at;
        while (!span_equals(frame_identity(first), frame_identity(frame)))
            first++;
        const size_t count = ++counts[first - stack.at];
        most = MAX(most, count);
    }

    /* A sanitizer may fail to walk a stack that ran out in a function's first instructions. */
    const size_t repeats_min = stack.end - stack.at == 1 && !report->cut ? 1 : 2;
    CLEANUP(strv_done) Strv names = { 0 };
    for (const Frame *frame = stack.at; frame < stack.end; frame++) {
        const size_t count = counts[frame - stack.at];
        if (count < repeats_min || count * 8 < most || !(frame_is_nameless(frame) || frame_may_be_own(frame)))
            continue;
        key->weak |= frame_is_nameless(frame);
        AUTO_FREE char *name = frame_is_nameless(frame) ? xstrndup(frame->module.at, span_size(frame->module))
                                                        : xstrdup(frame_name(frame).text);
        if (!strv_contains(&names, name))
            strv_add(&names, name);
        if (span_is_empty(key->place.file))
            key->place = frame->place;
    }
    key->weak |= report->cut && most < CYCLE_REPEATS_MIN;
    if (names.count == 0) {
        add_site(key, report, stack, 0);
        return;
    }
    strv_sort(&names);
    strv_extend(&key->functions, &names);
    for (size_t i = 0; i < names.count; i++) {
        buffer_printf(&key->text, "%s\n", names.items[i]);
        buffer_printf(&key->positions, "%s\n", names.items[i]);
        if (i < CYCLE_NAMES_SHOWN)
            buffer_printf(&key->title, "%s%s", i ? ", " : " in ", names.items[i]);
    }
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(buffer_text(&((const BugKey *) a)->text), buffer_text(&((const BugKey *) b)->text));
}

/* Makes a key for each of the report's stacks, sorts them, and adds the first wanted. Sorting makes the id
 * independent of the order in which a run printed its stacks. */
static void add_stacks(BugKey *key, const Report *report, size_t wanted, int callers) {
    const size_t count = MAX(MIN(report->stacks, report->count), 1);
    AUTO_FREE BugKey *sites = xcalloc(count, sizeof *sites);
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
            strv_extend(&key->functions, &sites[i].functions);
            key->weak |= sites[i].weak;
            key->per_target |= sites[i].per_target;
        }
        key_done(&sites[i]);
    }
}

/* Used in place of the target's name when none was given. Adds the function that the harness called, which is
 * the frame least likely to change while a loop runs. */
static void add_entry(BugKey *key, const Report *report) {
    Stack stack = stack_of(report, 1);
    const Frame *entry = stack_take_own(&stack);
    for (const Frame *frame = entry; frame && !frame_is_harness(frame); frame = stack_take_own(&stack))
        entry = frame;
    if (entry)
        key_add_function(key, entry, "in");
    else
        key_add_offsets(key, stack_of(report, 1));
}

/* Adds where a run hangs. An interpreter's functions are the same for every program that it runs, and code
 * that it has compiled has no names. So under an interpreter only a native function that the program called
 * is added. Otherwise the key is the target's name. */
static void add_hang(BugKey *key, Stack stack) {
    for (const Frame *frame = stack.at; frame < stack.end; frame++)
        key->per_target |= frame_is_interpreter(frame);

    const Frame *deepest = stack.at;
    while (deepest < stack.end && !frame_may_be_own(deepest) && !frame_is_nameless(deepest))
        deepest++;
    if (deepest == stack.end || frame_is_harness(deepest) || frame_is_interpreter(deepest) ||
        (key->per_target && frame_is_nameless(deepest)))
        key->per_target = true;
    else
        (void) key_add_first_own(key, &stack);
}

/* Adds to the positions the stack at which the engine's timeout interrupted the target. The offset of the
 * deepest frame is left out, since it moves while a loop runs. */
static void add_timeout_positions(BugKey *key, Stack stack) {
    const Frame *handler = stack.at;
    while (handler < stack.end && handler - stack.at <= HANDLER_FRAMES && !frame_in_system_library(handler))
        handler++;
    if (handler < stack.end && frame_in_system_library(handler))
        stack.at = handler;
    if (stack.at < stack.end)
        stack = stack_without_engine(stack);

    bool deepest = true;
    for (const Frame *frame = stack.at; frame < stack.end; frame++) {
        if (frame_may_be_own(frame))
            buffer_printf(&key->positions, "%s\n", frame_name(frame).text);
        else if (!frame_is_nameless(frame))
            continue;
        else if (!deepest)
            key_add_position(key, frame);
        deepest = false;
        if (frame_is_harness(frame))
            break;
    }
}

void rule_add_location(BugKey *key, const Report *report, bool has_target) {
    const ReportedFailure *failure = &report->failure;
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
            add_timeout_positions(key, stack_of(report, 1));
        return;
    }

    key->weak |= failure->unnamed;
    key_add_position(key, &failure->origin);
    if (key->weak && named.line > 0)
        key_add_place(key, named);
    if (key->weak && (report->count == 0 || report->cut))
        key_add(key, failure->clue);
}
