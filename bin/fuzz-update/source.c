/* Building one source's targets, and keeping the results. */
#include "base/target-name.h"
#include "base/text.h"
#include "runner/images.h"
#include "target/problem.h"
#include "update.h"

SourceWork source_work_new(Update *update, const SourceConfig *source) {
    return (SourceWork){ .update = update, .source = source, .folder = recipe_folder(source) };
}

void source_work_done(SourceWork *work) {
    strv_done(&work->wanted);
    strv_done(&work->tried);
    free(work->folder);
    strv_done(&work->build);
    free(work->revision);
    free(work->checkout);
    free(work->first_commit);
    strv_done(&work->copies);
    buffer_done(&work->log);
}

TargetList source_targets(const SourceWork *work) {
    TargetList list = { 0 };
    Error ignored;
    (void) target_list_source(&work->update->config, work->source, &list, &ignored);
    return list;
}

static bool is_of_source(const SourceWork *work, const KeptList *kept) {
    return kept->count > 0 && streq(kept->items[0].source, work->source->path);
}

static bool has_kept(const SourceWork *work, const char *target) {
    CLEANUP(kept_list_done) KeptList kept = keep_list(work, target);
    return is_of_source(work, &kept);
}

static bool needs_build(const SourceWork *work, const Target *target) {
    const Update *update = work->update;
    CLEANUP(kept_list_done) KeptList kept = keep_list(work, target->name);

    if (update->force || age_is_due(work, target->name) || target_is_unbuilt(&update->config, target))
        return true;
    return !update->missing && (!work->revision || work->dirty || !is_of_source(work, &kept) ||
                                !streq(kept.items[0].revision ?: "", work->revision) ||
                                !streq_or_null(kept.items[0].variant, work->source->variant));
}

void source_keep_existing(SourceWork *work) {
    CLEANUP(target_list_done) TargetList list = source_targets(work);

    LIST_FOREACH (target, &list)
        if (!target->problem && !has_kept(work, target->name) &&
            !target_is_unbuilt(&work->update->config, target)) {
            if (keep_try(work, target, NULL) <= 0 || keep_accept(work, target->name) < 0)
                keep_reject(work, target->name, runner_of(target)->store);
            else if (!runner_of(target)->store) /* its campaigns are to run our copy */
                switch_restart_campaigns(work->update, target->name);
        }
}

static bool have_same_build(const Target *a, const Target *b) {
    const char *one = target_build_name(a), *other = target_build_name(b);
    return one && other && streq(one, other);
}

/* The names of the targets that are handled together with this one. Those that run the same image or program
 * are built together, and succeed or fail together. So do the wanted targets (all, with NULL) that have the
 * same problem, which is then reported once. */
static Strv group_of(const TargetList *list, const Target *target, const Strv *wanted) {
    Strv group = { 0 };

    LIST_FOREACH (other, list)
        if (other == target || have_same_build(other, target) ||
            (targets_share_problem(other, target) && (!wanted || strv_contains(wanted, other->name))))
            strv_add(&group, other->name);
    return group;
}

static void keep_group(SourceWork *work, const TargetList *list, const Strv *group) {
    CLEANUP(strv_done) Strv fresh = { 0 };
    int r = 0;

    strv_extend(&work->tried, group);
    LIST_FOREACH (target, list)
        if (r >= 0 && strv_contains(group, target->name)) {
            r = target->problem ? error_set(&work->error, -EINVAL, "%s", target->problem)
                                : keep_try(work, target, work->revision);
            if (r > 0)
                strv_add(&fresh, target->name);
        }
    LIST_FOREACH (target, list) {
        if (!strv_contains(group, target->name))
            continue;
        const bool is_new = strv_contains(&fresh, target->name);
        const bool is_held = is_new && work->source->variant;
        if (r >= 0 && is_new && !is_held)
            r = keep_accept(work, target->name);
        if (r < 0) {
            keep_restore(work, target);
            keep_reject(work, target->name, runner_of(target)->store);
            continue;
        }
        if (is_new)
            report_log(work, target->name);
        if (is_held)
            switch_hold(work, target->name);
        else
            switch_finish(work, target->name, is_new);
    }
    if (r < 0)
        report_failure(work, group);
}

/* Removes the builds and failures of targets that the source no longer has. That includes the name under
 * which it failed while it had no targets. */
static void retire_others(SourceWork *work, const Strv *given) {
    CLEANUP(strv_done) Strv known = { 0 };

    kept_targets(work->update->config.state, &known);
    STRV_FOREACH (name, &known)
        if (!strv_contains(given, name) &&
            (has_kept(work, name) || report_has_failed(&work->update->config, work->source, name))) {
            if (has_kept(work, name))
                keep_prune(work, name, true);
            notes_forget(work, name);
        }
}

/* Keeps what has been built: the expected targets, or with whole all that the source now has. */
static void keep_built(SourceWork *work, const Strv *expected, bool whole) {
    CLEANUP(target_list_done) TargetList list = { 0 };
    CLEANUP(strv_done) Strv found = { 0 };

    if (target_list_built(&work->update->config, work->source, work->output, &list, &work->error) < 0) {
        report_failure(work, expected);
        return;
    }
    LIST_FOREACH (target, &list)
        if ((whole || strv_contains(expected, target->name)) && !strv_contains(&found, target->name)) {
            CLEANUP(strv_done) Strv group = group_of(&list, target, whole ? NULL : expected);
            strv_extend(&found, &group);
            keep_group(work, &list, &group);
        }
    if (found.count == 0) {
        (void) error_set(&work->error, -ENOENT, "the build has left no %s in %s",
                         whole ? "target" : expected->items[0], work->source->path);
        report_failure(work, expected);
    } else if (whole)
        retire_others(work, &found);
}

/* Takes the result of a build, and returns the new one. */
static int make_up_for_compose_1(SourceWork *work, const Target *target, int r) {
    if (r == 0 && recipe_uses_compose_1(work->source, &work->build))
        return images_adopt_from_compose_1(&work->update->config, target, &work->error);
    if (r == -EIO && strstr(buffer_text(&work->log), "'tags'") &&
        recipe_uses_compose_1(work->source, &work->build))
        return error_set(&work->error, r,
                         "docker-compose is version 1, which refuses build.tags; " RECIPE_COMPOSE_1_CURE);
    return r;
}

/* For one target, or with NULL for the whole source. */
static int run_for(SourceWork *work, const Target *target) {
    CLEANUP(strv_done) Strv command = { 0 }, expanded = recipe_expand(&work->build, target, work->output);
    const char *flag = work->no_cache ? recipe_no_cache_flag(work->source) : NULL;

    STRV_FOREACH (word, &expanded) {
        if (flag && command.count + 1 == work->build.count)
            strv_add(&command, flag);
        strv_add(&command, word);
    }
    const int r = step_run(work, target ? target->name : work->folder, &command, true);
    return target ? make_up_for_compose_1(work, target, r) : r;
}

/* The digest of a build that keep_restore() could bring back. Empty for any other, or if there is none. */
static char *image_of(const SourceWork *work, const Target *target) {
    char *digest = NULL;
    Error ignored;

    if (runner_of(target)->store && !target->problem)
        (void) runner_of(target)->digest(&work->update->config, target, &digest, &ignored);
    return digest ?: xstrdup("");
}

/* Fails with the problem of the first of these services that has one now. */
static int check_services(SourceWork *work, const Strv *names) {
    CLEANUP(target_list_done) TargetList list = source_targets(work);

    LIST_FOREACH (target, &list)
        if (runner_of(target)->problem_prevents_build && target->problem &&
            strv_contains(names, target->name))
            return error_set(&work->error, -EINVAL, "%s", target->problem);
    return 0;
}

static bool any_is_due(const SourceWork *work, const Strv *names) {
    STRV_FOREACH (name, names)
        if (age_is_due(work, name))
            return true;
    return names->count == 0 && age_is_due(work, NULL);
}

/* A command may fail after it has moved an image's name to a new image. So note the digests first, and
 * restore those that have changed. */
static void build_some(SourceWork *work, const TargetList *list, const Strv *names, bool whole) {
    CLEANUP(strv_done) Strv before = { 0 };

    LIST_FOREACH (target, list)
        if (strv_contains(names, target->name)) {
            AUTO_FREE char *digest = image_of(work, target);
            env_set(&before, target->name, digest);
        }
    strv_extend(&work->tried, names);
    work->no_cache = any_is_due(work, names);
    buffer_clear(&work->log);
    /* The default Compose build cannot fix what keeps a service from running, though a project's own command
     * may. */
    int r = work->source->build.count == 0 ? check_services(work, names) : 0;
    if (r == 0)
        r = output_open(work);
    if (r == 0 && whole && work->build.count > 0)
        r = run_for(work, NULL);
    LIST_FOREACH (target, list)
        if (r == 0 && !whole && strv_contains(names, target->name))
            r = run_for(work, target);
    if (r == 0)
        keep_built(work, names, whole);
    output_close(work);
    if (r == 0)
        return;
    LIST_FOREACH (target, list) {
        const char *then = env_get(&before, target->name);
        AUTO_FREE char *now = then ? image_of(work, target) : NULL;
        if (then && !streq(now, then))
            keep_restore(work, target);
    }
    /* If a service has a problem, report that instead. It is the likely cause, and its message names a
     * remedy. */
    (void) check_services(work, names);
    report_failure(work, names);
}

static void build(SourceWork *work, const Strv *names) {
    CLEANUP(target_list_done) TargetList list = source_targets(work);
    CLEANUP(strv_done) Strv stale = { 0 }, current = { 0 }, all = { 0 }, done = { 0 };

    strv_done(&work->build);
    work->build = recipe_build(&work->update->config, work->source);
    LIST_FOREACH (target, &list) {
        strv_add(&all, target->name);
        if (!names || strv_contains(names, target->name))
            strv_add(needs_build(work, target) ? &stale : &current, target->name);
    }
    /* The build may produce a target that is not listed yet. */
    const bool unknown = list.count == 0 || (names && stale.count + current.count < names->count);
    if (!recipe_is_for_each_target(&work->build) && (stale.count > 0 || unknown)) {
        build_some(work, &list, &all, true);
        return;
    }
    if (list.count == 0) {
        keep_built(work, &all, true);
        return;
    }
    retire_others(work, &all);
    LIST_FOREACH (target, &list)
        if (strv_contains(&stale, target->name) && !strv_contains(&done, target->name) &&
            !work->update->stopped) {
            CLEANUP(strv_done) Strv group = group_of(&list, target, &stale);
            strv_extend(&done, &group);
            build_some(work, &list, &group, false);
        }
    STRV_FOREACH (name, &current)
        if (!work->update->missing && !strv_contains(&done, name))
            report_success(work, name, "current");
}

void source_build(SourceWork *work) {
    build(work, work->update->all ? NULL : &work->wanted);
}

bool source_catch_up(SourceWork *work) {
    CLEANUP(target_list_done) TargetList list = source_targets(work);
    CLEANUP(strv_done) Strv behind = { 0 };

    LIST_FOREACH (target, &list)
        if (switch_is_held(work->update, target->name) && !strv_contains(&work->tried, target->name) &&
            needs_build(work, target))
            strv_add(&behind, target->name);
    strv_extend(&work->tried, &behind);
    if (behind.count > 0)
        build(work, &behind);
    return behind.count > 0;
}

void source_fail(SourceWork *work) {
    CLEANUP(target_list_done) TargetList list = source_targets(work);
    CLEANUP(strv_done) Strv affected = { 0 };

    work->has_failed = true;
    LIST_FOREACH (target, &list)
        if (work->update->all || strv_contains(&work->wanted, target->name))
            strv_add(&affected, target->name);
    if (work->is_wanted)
        report_failure(work, &affected);
}
