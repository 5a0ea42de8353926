/* One source, from its update to the campaigns that take up its builds. */
#include "base/path.h"
#include "base/text.h"
#include "budget/building.h"
#include "db/campaign.h"
#include "runner/runner.h"
#include "update.h"

static void work_done(Work *work) {
    building_release(work->update->config.state, &work->update->claim);
    free(work->folder);
    strv_done(&work->build);
    free(work->revision);
    buffer_done(&work->log);
}

static TargetList list_targets(Work *work, TargetView view) {
    TargetList list = { 0 };
    Error ignored;
    (void) target_list_source(&work->update->config, work->source, view, &list, &ignored);
    return list;
}

static bool has_kept(const Work *work, const char *target) {
    CLEANUP(kept_list_done) KeptList kept = kept_list(work->update->config.state, target);
    return kept.count > 0 && streq(kept.items[0].source, work->source->path);
}

static bool needs_build(const Work *work, const Target *target) {
    const Update *update = work->update;
    CLEANUP(kept_list_done) KeptList kept = kept_list(update->config.state, target->name);

    if (update->force || target_is_unbuilt(&update->config, target))
        return true;
    return !update->missing && (!work->revision || work->dirty || !has_kept(work, target->name) ||
                                !streq(kept.items[0].revision ?: "", work->revision));
}

/* A campaign in fork mode would otherwise never come to its next attempt. */
static void hand_over(const Update *update, const char *target) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };

    (void) campaign_list_live(update->db, &live);
    LIST_FOREACH (campaign, &live)
        if (streq(campaign->target, target) && campaign->supervised && campaign->request == REQUEST_NONE &&
            (campaign->state == STATE_RUNNING || campaign->state == STATE_STARTING))
            (void) campaign_request(update->db, campaign->id, REQUEST_YIELD, NULL);
}

/* What was built without us is the last good build, and must be out of the project before that changes. */
static void adopt(Work *work) {
    CLEANUP(target_list_done) TargetList list = list_targets(work, VIEW_KEPT);

    LIST_FOREACH (target, &list)
        if (!target->problem && !has_kept(work, target->name) && keep_add(work, target, NULL) > 0 &&
            target->runner == RUNNER_NATIVE)
            hand_over(work->update, target->name);
}

static void fail_one(Work *work, const char *target) {
    CLEANUP(strv_done) Strv names = { 0 };
    strv_add(&names, target);
    report_failure(work, &names);
}

static void take_up(Work *work, const Target *target) {
    int r = target->problem ? error_set(&work->error, -EINVAL, "%s", target->problem)
                            : keep_add(work, target, work->revision);
    const bool is_new = r > 0;

    if (is_new)
        r = keep_verify(work, target);
    if (r < 0) {
        fail_one(work, target->name);
        return;
    }
    if (is_new)
        hand_over(work->update, target->name);
    keep_prune(work->update, target->name, false);
    report_success(work, target->name, is_new ? "built" : "current");
}

/* Takes up what the last command has built: that target, or with NULL the whole source. */
static void take_up_built(Work *work, const char *name, const Strv *expected) {
    CLEANUP(target_list_done) TargetList list = { 0 };
    CLEANUP(strv_done) Strv found = { 0 };

    if (target_list_source(&work->update->config, work->source, VIEW_PROJECT, &list, &work->error) < 0) {
        report_failure(work, expected);
        return;
    }
    LIST_FOREACH (target, &list)
        if (!name || streq(target->name, name)) {
            strv_add(&found, target->name);
            take_up(work, target);
        }
    if (found.count == 0) {
        (void) error_set(&work->error, -ENOENT, "the build has left no %s in %s", name ?: "target",
                         work->source->path);
        report_failure(work, expected);
        return;
    }

    /* Upstream has dropped these, or our stand-in for a source that had no target is no longer needed. */
    AUTO_FREE char *stand_in = target_name_from(path_basename(work->source->path));
    CLEANUP(kept_list_done) KeptList of_stand_in = kept_list(work->update->config.state, stand_in);
    STRV_FOREACH (old, expected)
        if (!strv_contains(&found, old)) {
            keep_prune(work->update, old, true);
            report_forget(work, old);
        }
    if (of_stand_in.count == 0 && !strv_contains(&found, stand_in))
        report_forget(work, stand_in);
}

static bool is_for_each_target(const Strv *command) {
    STRV_FOREACH (word, command)
        if (strstr(word, TARGET_WORD))
            return true;
    return false;
}

static void build_one(Work *work, const char *name) {
    CLEANUP(strv_done) Strv command = { 0 }, names = { 0 };

    STRV_FOREACH (word, &work->build) {
        Buffer expanded = { 0 };
        const char *rest = word;
        for (const char *at; (at = strstr(rest, TARGET_WORD)); rest = at + strlen(TARGET_WORD))
            buffer_printf(&expanded, "%.*s%s", (int) (at - rest), rest, name);
        buffer_puts(&expanded, rest);
        strv_take(&command, buffer_take(&expanded));
    }
    strv_add(&names, name);
    if (step_run(work, name, &command, true) < 0)
        report_failure(work, &names);
    else
        take_up_built(work, name, &names);
}

static void build(Work *work, const Strv *names) {
    CLEANUP(target_list_done) TargetList list = list_targets(work, VIEW_KEPT);
    CLEANUP(strv_done) Strv stale = { 0 }, current = { 0 }, all = { 0 };
    const bool for_each = is_for_each_target(&work->build);

    LIST_FOREACH (target, &list) {
        strv_add(&all, target->name);
        if (!names || strv_contains(names, target->name))
            strv_add(needs_build(work, target) ? &stale : &current, target->name);
    }
    /* A name that is not listed yet may come of the build. */
    const bool unknown = list.count == 0 || (names && stale.count + current.count < names->count);
    if (!for_each && (stale.count > 0 || unknown)) {
        if (work->build.count > 0 && step_run(work, work->folder, &work->build, true) < 0)
            report_failure(work, &all);
        else
            take_up_built(work, NULL, &all);
        return;
    }
    if (list.count == 0)
        take_up_built(work, NULL, &all);
    STRV_FOREACH (name, &current)
        if (!work->update->missing)
            report_success(work, name, "current");
    STRV_FOREACH (name, &stale)
        if (!work->update->stopped)
            build_one(work, name);
}

static int follow_upstream(Work *work) {
    if (work->dirty)
        return error_set(&work->error, -EBUSY,
                         "%s has changes that are not committed, so it was not updated; commit or stash them",
                         work->folder);
    const int r = step_run(work, work->folder, &work->source->update, false);
    if (r == 0)
        checkout_examine(work);
    return r;
}

void source_update(Update *update, const SourceConfig *source, const Strv *names) {
    CLEANUP(work_done) Work work = { .update = update,
                                     .source = source,
                                     .folder = recipe_folder(source),
                                     .build = recipe_build(&update->config, source) };

    checkout_examine(&work);
    adopt(&work);
    if (update->missing || source->update.count == 0 || follow_upstream(&work) == 0) {
        build(&work, names);
        return;
    }

    CLEANUP(target_list_done) TargetList list = list_targets(&work, VIEW_KEPT);
    CLEANUP(strv_done) Strv affected = { 0 };
    LIST_FOREACH (target, &list)
        if (!names || strv_contains(names, target->name))
            strv_add(&affected, target->name);
    report_failure(&work, &affected);
}
