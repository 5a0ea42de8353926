#include "trial.h"

#include "base/path.h"
#include "base/text.h"
#include "build/recipe.h"
#include "control/replay.h"
#include "libraries.h"
#include "likeness.h"
#include "target/sanitizers.h"

#define LIBRARY_VARIABLE "LD_LIBRARY_PATH"

void trial_done(Trial *trial) {
    strv_done(&trial->arguments);
    free(trial->report);
    free(trial->words);
    *trial = (Trial){ 0 };
}

static bool names_checkout(const Judge *judge, const char *text) {
    AUTO_FREE char *ours = scratch_translate(judge->builder->scratch, text);
    return !streq(ours, text);
}

int trial_begin(const Judge *judge, const Built *built, const char *directory, Trial *trial, Error *error) {
    const Builder *builder = judge->builder;
    CLEANUP(strv_done) Strv env = { 0 };

    trial_done(trial);
    if (built->image) {
        strv_add_all(&trial->arguments, "--image", built->image);
        example_add_selector(judge->example, &trial->arguments);
        return 0;
    }

    AUTO_FREE char *beside = path_dirname(built->program);
    CLEANUP(library_path_done) LibraryPath libraries = library_path_of(builder->scratch, built->program);
    if (libraries.is_fixed)
        return error_set(error, -EINVAL,
                         "%s: %s would load your own libraries, since its RPATH names your folder; link it "
                         "with -Wl,--enable-new-dtags",
                         builder->scratch->origin->source->origin, builder->target->name);
    trial->is_of_copy = !directory;
    trial->sanitizers = sanitizers_of_program(built->program);
    strv_add_all(&trial->arguments, "--with", built->program);
    if (!directory && !recipe_needs_output(builder->scratch->origin->source) &&
        names_checkout(judge, builder->target->directory))
        directory = beside;
    if (directory)
        strv_add_all(&trial->arguments, "--directory", directory);

    STRV_FOREACH (assignment, &builder->target->settings.env)
        if (names_checkout(judge, assignment) || startswith(assignment, LIBRARY_VARIABLE "="))
            strv_take(&env, scratch_translate(builder->scratch, assignment));
    if (libraries.twins) {
        const char *given = env_get(&env, LIBRARY_VARIABLE);
        AUTO_FREE char *both = xasprintf("%s%s%s", given ?: "", given ? ":" : "", libraries.twins);
        env_set(&env, LIBRARY_VARIABLE, both);
    }
    STRV_FOREACH (assignment, &env)
        strv_add_all(&trial->arguments, "--env", assignment);
    example_add_selector(judge->example, &trial->arguments);
    return 0;
}

int trial_run(const Judge *judge, const Point *point, Trial *trial, int64_t runs, int64_t failures,
              Error *error) {
    const Builder *builder = judge->builder;
    const Replay replay = { builder->config, judge->example->target,    &trial->arguments,
                            judge->input,    builder->scratch->signals, &builder->shelf->owner };
    AUTO_FREE char *compared = NULL;
    bool is_same = false;

    while (!trial->cannot_run && trial->runs < runs && trial->failures < failures &&
           !(trial->runs >= 2 && trial->others == trial->runs)) {
        AUTO_FREE char *report = NULL;
        const int r = replay_once(&replay, &report, error);
        if (r == -ENOEXEC) {
            trial->cannot_run = true;
            str_replace(&trial->words, xasprintf("does not run: %s", error->message));
            return 0;
        }
        if (r < 0)
            return r;
        trial->runs++;
        if (!report)
            continue;

        CLEANUP(signature_done) Signature seen = replay_sign(builder->config, judge->example->target, report);
        AUTO_FREE char *identity = xasprintf("%s%s", seen.id, seen.site);
        if (!streq_or_null(compared, identity))
            is_same = sightings_show_one_fault(builder->scratch->repository,
                                               (Sighting){ judge->reference, &judge->signature },
                                               (Sighting){ point, &seen });
        str_replace(&compared, TAKE(identity));
        trial->failures += is_same;
        trial->others += !is_same;
        if (!is_same)
            str_replace(&trial->words, xasprintf("fails in another way: %s", seen.title));
        else if (!trial->report)
            trial->report = TAKE(report);
    }
    return 0;
}

Judgement trial_judgement(const Trial *trial) {
    if (trial->failures > 0)
        return JUDGED_HAS_BUG;
    if (trial->cannot_run)
        return JUDGED_NO_BUILD;
    return trial->others > 0 ? JUDGED_OTHER : JUDGED_CLEAN;
}
