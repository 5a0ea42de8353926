#include "fold.h"

#include "base/text.h"

static bool same_function(const Scope *a, const Scope *b) {
    return a->function && b->function && streq(a->function, b->function);
}

static bool same_position(const Scope *a, const Scope *b) {
    return a->line == b->line && a->column == b->column;
}

static bool is_before(const Scope *a, const Scope *b) {
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}

static void set_place(Fold *fold, const Site *site) {
    fold->place = site;
    fold->depth = site->depth;
}

static void cut(Fold *fold, size_t count) {
    fold->stack.count = count;
    set_place(fold, fold->stack.frames[count - 1].site);
}

Fold fold_start(const Stack *sample) {
    Fold fold = { .stack = *sample };
    fold.stack.frames = xcalloc(sample->count, sizeof *sample->frames);
    memcpy(fold.stack.frames, sample->frames, sample->count * sizeof *sample->frames);
    cut(&fold, sample->count);
    return fold;
}

void fold_done(Fold *fold) {
    stack_done(&fold->stack);
}

bool fold_matches(const Fold *fold, const Stack *sample) {
    return sample->base == fold->stack.base && sample->frames[0].site == fold->stack.frames[0].site;
}

/* Does for the inlined functions of the last frame what fold_add() does for frames. */
static bool add_scopes(Fold *fold, const Site *site) {
    if (site->misplaced)
        return false;
    if (fold->place->misplaced)
        set_place(fold, site);

    const Scope *ours = fold->place->scopes, *theirs = site->scopes;
    size_t depth = 1;
    while (depth < MIN(fold->depth, site->depth) && same_position(&ours[depth - 1], &theirs[depth - 1]) &&
           same_function(&ours[depth], &theirs[depth]))
        depth++;
    if (theirs[depth - 1].line > 0 && is_before(&theirs[depth - 1], &ours[depth - 1]))
        fold->place = site;

    const bool returned = depth < fold->depth;
    fold->depth = depth;
    return returned;
}

bool fold_add(Fold *fold, const Stack *sample) {
    const StackFrame *ours = fold->stack.frames, *theirs = sample->frames;
    const size_t shared = MIN(fold->stack.count, sample->count);
    size_t count = 1;

    while (count < shared && ours[count].site == theirs[count].site)
        count++;
    if (count < shared && same_function(ours[count].site->scopes, theirs[count].site->scopes))
        count++;

    const bool returned = count < fold->stack.count;
    if (returned)
        cut(fold, count);
    return add_scopes(fold, theirs[count - 1].site) || returned;
}

void fold_print(const Fold *fold, Buffer *out) {
    const StackFrame *last = &fold->stack.frames[fold->stack.count - 1];
    unsigned number = 0;

    /* Without a name there is only the offset at which we happened to stop it. */
    if (last->calling || site_function(last->site))
        site_print(fold->place, fold->depth, &number, out);
    for (size_t i = fold->stack.count - 1; i-- > 0;)
        site_print(fold->stack.frames[i].site, fold->stack.frames[i].site->depth, &number, out);
}
