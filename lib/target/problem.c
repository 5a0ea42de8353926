#include "target/problem.h"

#include "base/text.h"
#include "target/variant.h"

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

static size_t count_variants_sharing(const Target *from, const Target *to, const Target *variant) {
    size_t count = 0;
    for (const Target *target = from; target < to; target++) {
        const Target *namesake = target_variant_named(target, variant->variant);
        count += namesake && namesake != target && targets_share_problem(namesake, variant);
    }
    return count;
}

void problem_list_variants(const TargetList *list, Strv *sentences) {
    for (size_t i = 0; i < list->count; i++) {
        const Target *target = &list->items[i];
        for (size_t k = 0; k < target->other_count; k++) {
            const Target *variant = &target->others[k];
            if (!variant->problem || targets_share_problem(variant, target) ||
                count_variants_sharing(list->items, target, variant) > 0)
                continue;
            const size_t count = count_variants_sharing(target, list->items + list->count, variant);
            AUTO_FREE char *subject = count > 1 ? xasprintf("%zu targets", count) : xstrdup(target->name);
            strv_addf(sentences, "the variant %s of %s cannot run: %s", variant->variant, subject,
                      variant->problem);
        }
    }
}
