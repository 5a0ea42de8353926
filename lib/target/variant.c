#include "target/variant.h"

#include "base/text.h"

size_t target_variant_count(const Target *target) {
    return target->other_count + 1;
}

const Target *target_variant_at(const Target *target, size_t index) {
    return index == 0 ? target : &target->others[index - 1];
}

const Target *target_variant_named(const Target *target, const char *name) {
    for (size_t i = 0; target->variant && i < target_variant_count(target); i++)
        if (streq(target_variant_at(target, i)->variant, name))
            return target_variant_at(target, i);
    return NULL;
}

void target_add_variant(Target *target, Target *variant) {
    target->others = xreallocarray(target->others, target->other_count + 1, sizeof(Target));
    target->others[target->other_count++] = *variant;
    *variant = (Target){ 0 };
}

void target_sanitizer_names(const Target *variant, Strv *names) {
    static const struct {
        Sanitizer sanitizer;
        const char *name;
    } table[] = {
        { SANITIZER_ADDRESS, "address" }, { SANITIZER_MEMORY, "memory" },
        { SANITIZER_THREAD, "thread" },   { SANITIZER_UNDEFINED, "undefined" },
        { SANITIZER_LEAK, "leak" },       { SANITIZER_UNKNOWN, "unknown" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(table); i++)
        if (variant->sanitizers & table[i].sanitizer)
            strv_add(names, table[i].name);
}

static void swap_with_other(Target *target, Target *other) {
    const Target former = *target;

    *target = *other;
    target->others = former.others;
    target->other_count = former.other_count;
    *other = former;
    other->others = NULL;
    other->other_count = 0;
}

static int no_such_variant(const Target *target, const char *name, int r, Error *error) {
    CLEANUP(strv_done) Strv known = { 0 };

    if (!target->variant)
        return error_set(error, r, "%s has no variants, and so none called '%s'", target->name, name);
    for (size_t i = 0; i < target_variant_count(target); i++)
        strv_add(&known, target_variant_at(target, i)->variant);
    AUTO_FREE char *choices = strv_join(&known, ", ");
    return error_set(error, r, "%s has no variant '%s'; it has %s", target->name, name, choices);
}

int target_check_pinned(const Target *target, Error *error) {
    const char *name = target->settings.variant;
    if (!name)
        return 0;

    const Target *pinned = target_variant_named(target, name);
    if (!pinned)
        return no_such_variant(target, name, -EINVAL, error);
    if (pinned->problem)
        return error_set(error, -EINVAL, "the variant %s of %s cannot run: %s", name, target->name,
                         pinned->problem);
    return 0;
}

int target_use_variant(Target *target, const char *name, Error *error) {
    if (!name)
        return 0;
    if (!target_variant_named(target, name))
        return no_such_variant(target, name, -ENOENT, error);
    for (size_t i = 0; i < target->other_count; i++)
        if (streq(target->others[i].variant, name))
            swap_with_other(target, &target->others[i]);
    return 0;
}
