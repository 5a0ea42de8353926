/* What is amiss with variants. The other variants go on, so these are warnings. */
#include "base/text.h"
#include "build/checkout.h"
#include "doctor.h"
#include "target/problem.h"
#include "target/source.h"

/* The commit that a variant's source has checked out, or NULL. heads has one for each source. */
static const char *head_of(const Config *config, const Commit *heads, const Target *variant) {
    for (size_t i = 0; i < config->source_count; i++) {
        const SourceConfig *source = &config->sources[i];
        if (source->variant && streq(source->variant, variant->variant) &&
            source_admits(source, variant->name) && !variant->problem)
            return heads[i].name[0] != '\0' ? heads[i].name : NULL;
    }
    return NULL;
}

/* A checkout may have moved since its programs were built, so this proves nothing, and disables nothing. */
static void compare_checkouts(Doctor *doctor, const Config *config, const TargetList *list) {
    AUTO_FREE Commit *heads = xcalloc(config->source_count + 1, sizeof *heads);
    Error ignored;

    for (size_t i = 0; i < config->source_count; i++) {
        const SourceConfig *source = &config->sources[i];
        const Workspace workspace = { .directory = source->checkout ?: source->path, .timeout = MINUTE };
        if (source->variant)
            (void) checkout_head(&workspace, &heads[i], &ignored);
    }
    TARGETS_FOREACH (target, list)
        for (size_t i = 0; target_joins_sources(target) && i < target->other_count; i++) {
            const Target *other = &target->others[i];
            const char *main_head = head_of(config, heads, target), *head = head_of(config, heads, other);
            if (main_head && head && !streq(main_head, head))
                report(doctor, HEALTH_WARNING, "check out one commit in both, and build them again",
                       "the checkout of the variant %s is at %s, but that of %s at %s", other->variant,
                       format_revision(head).text, target->variant, format_revision(main_head).text);
        }
}

void report_variants(Doctor *doctor, const Config *config, const TargetList *list) {
    CLEANUP(strv_done) Strv sentences = { 0 };

    problem_list_variants(list, &sentences);
    STRV_FOREACH (sentence, &sentences)
        report_error(doctor, HEALTH_WARNING, sentence);
    compare_checkouts(doctor, config, list);
}
