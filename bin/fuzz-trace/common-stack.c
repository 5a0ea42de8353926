#include "common-stack.h"

#include "base/text.h"

static bool same_function(const FunctionScope *a, const FunctionScope *b) {
    return a->function && b->function && streq(a->function, b->function);
}

static bool same_position(const FunctionScope *a, const FunctionScope *b) {
    return a->line == b->line && a->column == b->column;
}

static bool is_before(const FunctionScope *a, const FunctionScope *b) {
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}

static void set_place(CommonStack *common, const Location *location) {
    common->place = location;
    common->depth = location->depth;
}

static void cut(CommonStack *common, size_t count) {
    common->stack.count = count;
    set_place(common, common->stack.frames[count - 1].location);
}

CommonStack common_stack_start(const Backtrace *sample) {
    CommonStack common = { .stack = *sample };
    common.stack.frames = xcalloc(sample->count, sizeof *sample->frames);
    memcpy(common.stack.frames, sample->frames, sample->count * sizeof *sample->frames);
    cut(&common, sample->count);
    return common;
}

void common_stack_done(CommonStack *common) {
    backtrace_done(&common->stack);
}

bool common_stack_matches(const CommonStack *common, const Backtrace *sample) {
    return sample->base == common->stack.base &&
           sample->frames[0].location == common->stack.frames[0].location;
}

/* Does for the inlined functions of the last frame what common_stack_add() does for frames. */
static bool add_scopes(CommonStack *common, const Location *location) {
    if (location->misplaced)
        return false;
    if (common->place->misplaced)
        set_place(common, location);

    const FunctionScope *ours = common->place->scopes, *theirs = location->scopes;
    size_t depth = 1;
    while (depth < MIN(common->depth, location->depth) &&
           same_position(&ours[depth - 1], &theirs[depth - 1]) && same_function(&ours[depth], &theirs[depth]))
        depth++;
    if (theirs[depth - 1].line > 0 && is_before(&theirs[depth - 1], &ours[depth - 1]))
        common->place = location;

    const bool returned = depth < common->depth;
    common->depth = depth;
    return returned;
}

bool common_stack_add(CommonStack *common, const Backtrace *sample) {
    const StackFrame *ours = common->stack.frames, *theirs = sample->frames;
    const size_t shared = MIN(common->stack.count, sample->count);
    size_t count = 1;

    while (count < shared && ours[count].location == theirs[count].location)
        count++;
    if (count < shared && same_function(ours[count].location->scopes, theirs[count].location->scopes))
        count++;

    const bool returned = count < common->stack.count;
    if (returned)
        cut(common, count);
    return add_scopes(common, theirs[count - 1].location) || returned;
}

void common_stack_print(const CommonStack *common, Buffer *out) {
    const StackFrame *last = &common->stack.frames[common->stack.count - 1];
    unsigned number = 0;

    /* Without a name there is only the offset at which we happened to stop it. */
    if (last->calling || location_function(last->location))
        location_print(common->place, common->depth, &number, out);
    for (size_t i = common->stack.count - 1; i-- > 0;)
        location_print(common->stack.frames[i].location, common->stack.frames[i].location->depth, &number,
                       out);
}
