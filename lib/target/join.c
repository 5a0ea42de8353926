#include "target/join.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/beside.h"
#include "target/libfuzzer-words.h"
#include "target/native.h"
#include "target/outdated.h"
#include "target/sanitizers.h"
#include "target/variant.h"

static Target missing_new(const Scan *scan, const SourceConfig *source, const char *name) {
    Target missing = scan_new_target(scan, source, name, source->origin);
    const char *failure = scan_failure(scan, source);
    AUTO_FREE char *program = path_join(source->path, name);

    if (failure)
        target_set_problem(&missing, "%s", failure);
    else if (streq(source->kind, "directory") && input_exists(program))
        target_set_problem(&missing, "%s: %s is no program of libFuzzer or AFL++; build it again",
                           source->origin, program);
    else
        target_set_problem(&missing,
                           "%s: %s has no '%s'; build it there, or add it to exclude:", source->origin,
                           source->path, name);
    missing.directory = missing.directory ?: xstrdup(source->path);
    strv_add(&missing.command, program);
    return missing;
}

void join_add_missing(Scan *scan) {
    for (size_t i = 0; i < scan->config->source_count; i++) {
        const SourceConfig *source = &scan->config->sources[i];
        bool is_missed = false;

        for (size_t k = 0; source->variant && k < scan->list.count; k++) {
            Target *target = &scan->list.items[k];
            if (!target_joins_sources(target) || !source_admits(source, target->name) ||
                target_variant_named(target, source->variant))
                continue;
            Target missing = missing_new(scan, source, target->name);
            target_add_variant(target, &missing);
            is_missed = true;
        }
        if (!is_missed && scan_failure(scan, source))
            strv_add(&scan->list.warnings, scan_failure(scan, source));
    }
}

/* The real path of the corpus that a variant's command names, or NULL. */
static char *corpus_in_command(const Target *variant) {
    AUTO_FREE char *path = engine_traits(variant->engine)->is_in_program
                               ? libfuzzer_own_corpus(&variant->command, variant->directory)
                               : NULL;
    return path ? realpath(path, NULL) : NULL;
}

/* libFuzzer writes to the folder in its command whatever else we tell it, so the others must follow it there.
 * Returns NULL if no command names one. */
static char *agree_on_named_corpus(Target *variants, size_t count) {
    char *corpus = NULL;

    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *named = corpus_in_command(&variants[i]);
        if (!corpus)
            corpus = TAKE(named);
        else if (named && !streq(named, corpus))
            target_set_problem(
                &variants[i],
                "%s: its command has the corpus %s, but variants share one; name %s first, or no folder",
                variants[i].origin, named, corpus);
    }
    return corpus;
}

/* The first that has a folder of its own decides, so that the corpus stays put when a build breaks. */
static void share_folders(Target *variants, size_t count) {
    AUTO_FREE char *corpus = agree_on_named_corpus(variants, count), *mirror = NULL;

    for (size_t i = 0; i < count; i++) {
        corpus = corpus ?: xstrdup(variants[i].corpus);
        mirror = mirror ?: xstrdup(variants[i].mirror);
    }
    for (size_t i = 0; i < count; i++) {
        str_replace(&variants[i].corpus, xstrdup(corpus));
        str_replace(&variants[i].mirror, xstrdup(mirror));
    }
}

/* Lower for a build whose reports say more. */
static unsigned sanitizer_rank(unsigned sanitizers) {
    static const unsigned best_first[] = {
        SANITIZER_ADDRESS | SANITIZER_UNDEFINED,
        SANITIZER_ADDRESS,
        SANITIZER_MEMORY,
        SANITIZER_UNDEFINED,
        SANITIZER_THREAD,
        SANITIZER_LEAK,
        SANITIZER_UNKNOWN,
    };
    unsigned rank = 0;
    while (rank < ARRAY_SIZE(best_first) && (sanitizers & best_first[rank]) != best_first[rank])
        rank++;
    return rank;
}

static bool is_better(const Target *a, const Target *b) {
    if (!a->problem != !b->problem)
        return !a->problem;
    const int lead = engine_traits(a->engine)->preference - engine_traits(b->engine)->preference;
    if (lead != 0)
        return lead > 0;
    return sanitizer_rank(a->sanitizers) < sanitizer_rank(b->sanitizers);
}

/* Unlike qsort(), this keeps equals in their order. */
static void sort_best_first(Target *variants, size_t count) {
    for (size_t i = 1; i < count; i++)
        for (size_t at = i; at > 0 && is_better(&variants[at], &variants[at - 1]); at--) {
            const Target better = variants[at];
            variants[at] = variants[at - 1];
            variants[at - 1] = better;
        }
}

void join_variants(const Scan *scan, Target *target) {
    const TargetConfig *own = config_target(scan->config, target->name);

    if (!target->variant)
        return;

    const size_t count = target_variant_count(target);
    AUTO_FREE Target *variants = xcalloc(count, sizeof *variants);
    for (size_t i = 0; i < count; i++)
        variants[i] = *target_variant_at(target, i);
    free(TAKE(variants[0].others));
    variants[0].other_count = 0;

    for (size_t i = 0; i < count; i++)
        variants[i].sanitizers = sanitizers_of_program(variants[i].command.items[0]);
    if (own)
        native_check_keys(variants, count, own);
    /* Whoever asks for a kept build by its number knows that it may be old. */
    if (scan->kept_build == 0)
        outdated_mark(scan->config->state, variants, count);
    share_folders(variants, count);
    sort_best_first(variants, count);
    beside_share_files(variants, count, own);

    *target = variants[0];
    for (size_t i = 1; i < count; i++)
        target_add_variant(target, &variants[i]);
}
