#include "target/problem.h"

#include "base/text.h"

bool targets_share_problem(const Target *a, const Target *b) {
    return a->problem && b->problem && streq(a->problem, b->problem);
}

static size_t count_sharing(const Target *from, const Target *to, const Target *target) {
    size_t count = 0;
    for (const Target *other = from; other < to; other++)
        count += targets_share_problem(other, target);
    return count;
}

bool problem_is_shared(const TargetList *list, const Target *target) {
    return count_sharing(list->items, list->items + list->count, target) > 1;
}

char *problem_subject(const TargetList *list, const Target *target) {
    if (!target->problem || count_sharing(list->items, target, target) > 0)
        return NULL;
    const size_t count = count_sharing(target, list->items + list->count, target);
    return count > 1 ? xasprintf("%zu targets", count) : xstrdup(target->name);
}
