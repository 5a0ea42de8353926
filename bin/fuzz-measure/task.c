#include "task.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "budget/budget.h"
#include "cli/cli.h"
#include "events.h"
#include "keep.h"
#include "policy/yield.h"
#include "state/layout.h"
#include "state/staging.h"
#include "target/variant.h"

enum {
    NOTES_MAX = 20,
    MODULES_MAX = 100,
    TEXT_SIZE_MAX = 1000,
};

/* What a kept summary takes from the sandbox's. The rest is ours to say. */
static const char *const reported_counts[] = {
    "measured_functions", "total_functions", "measured_lines", "total_lines",
    "blockers",           "blocked_edges",   "indirect_edges", "indirect_calls",
    "uncalled_edges",     "startup_edges",   "other_edges",
};
static const char *const measured_counts[] = {
    "measured_edges", "total_edges", "unseen_counters", "measured_inputs", "failed_inputs",
};

/* Only a run tells which instrumented libraries there are, so the stamp cannot cover them. */
static bool has_changed_module(const json_t *summary) {
    const json_t *modules = json_object_get(summary, "modules");

    for (size_t i = 0; i < json_array_size(modules); i++)
        if (file_changed_at(json_string_value(json_array_get(modules, i)) ?: "") / 1000 >
            json_get_time(summary, "time"))
            return true;
    return false;
}

static bool is_unchanged(const Task *task, const char *stamp) {
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    return coverage_report_open(task->config->state, task->target->name, &report) == 0 &&
           streq_or_null(json_get_text(report.summary, "stamp"), stamp) &&
           !has_changed_module(report.summary);
}

static int check_access(const Target *target, Error *error) {
    const char *const needed[] = { target_program(target), target->directory };
    AUTO_FREE char *user = user_effective_name();

    for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
        if (needed[i] && access(needed[i], X_OK) < 0 && errno == EACCES)
            return error_set(error, -EACCES,
                             "it is measured as the user %s, who may not use %s; see 'fuzzctl doctor'", user,
                             needed[i]);
    return 0;
}

/* A runner would make a missing corpus with our umask, and a campaign could then not add to it. */
static int open_staging(const Task *task, const Material *material, Staging *staging, Error *error) {
    const char *state = task->config->state;
    const int r = task->keeps_report ? staging_open(state, "replay", staging)
                                     : staging_open_as_reader(state, "replay", staging);
    if (r < 0)
        return error_set(error, r, "cannot make a directory in %s: %m", state);

    const mode_t mask = umask(007);
    if (material->folder.is_ours)
        (void) directory_make(material->folder.path, 0777);
    (void) umask(mask);
    return 0;
}

/* The main variant is measured, whichever the campaign runs. Another takes its place only while it has a
 * problem, and the figures are then of that one. */
static void warn_of_variants(const Target *target, Strv *warnings) {
    for (size_t i = 1; i < target_variant_count(target); i++) {
        const Target *other = target_variant_at(target, i);
        if (other->problem)
            strv_addf(warnings, "measuring the variant %s; %s cannot run: %s", target->variant,
                      other->variant, other->problem);
    }
}

static void add_texts(const CoverageReport *report, const char *key, size_t limit, Strv *texts) {
    const json_t *array = json_object_get(report->summary, key);

    for (size_t i = 0; i < MIN(json_array_size(array), limit); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text && !strv_contains(texts, text))
            strv_addf(texts, "%.*s", TEXT_SIZE_MAX, text);
    }
}

static void copy_counts(json_t *to, const json_t *from, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        json_put_count(to, keys[i], json_get_count(from, keys[i]));
}

/* The advice needs to know whether a campaign has run since the user has added a good seed or raised the
 * limit. */
static void note_improvement(const Task *task, json_t *summary) {
    CLEANUP(coverage_report_done) CoverageReport last = { 0 };

    if (coverage_report_open(task->config->state, task->target->name, &last) < 0)
        return;
    const int64_t limit = json_get_count(last.summary, "max_len");
    const bool has_improved =
        (double) json_get_count(summary, "measured_edges") >
            (1 + DRY_GROWTH) * (double) json_get_count(last.summary, "measured_edges") ||
        (limit != ABSENT && json_get_count(summary, "max_len") > limit);
    json_put_time(summary, "improved_after",
                  json_get_time(last.summary, has_improved ? "time" : "improved_after"));
}

static void summarise(const Task *task, const Material *material, const Run *run,
                      const CorpusCoverage *coverage, json_t *summary) {
    CLEANUP(strv_done) Strv modules = { 0 };

    json_put_count(summary, "campaign_id", task->campaign->id ?: ABSENT);
    json_put_text(summary, "variant", task->target->variant);
    copy_counts(summary, coverage->totals, measured_counts, ARRAY_SIZE(measured_counts));
    copy_counts(summary, coverage->report.summary, reported_counts, ARRAY_SIZE(reported_counts));
    material_describe(material, &run->setup, task->first_run, summary);
    note_improvement(task, summary);
    add_texts(&coverage->report, "modules", MODULES_MAX, &modules);
    if (modules.count > 0)
        json_put_strv(summary, "modules", &modules);
    json_put_strv(summary, "notes", &run->warnings);
    /* What has kept fuzz-cov from its report, such as a full disk, may be gone at the next look. */
    if (!coverage->report.summary)
        (void) json_object_del(summary, "stamp");
}

static int measure(const Task *task, Material *material, int64_t time, json_t *summary, Buffer *events,
                   Error *error) {
    const Target *target = task->target;
    CLEANUP(staging_done) Staging staging = { 0 };
    CLEANUP(coverage_done) CorpusCoverage coverage = { 0 };

    int r = open_staging(task, material, &staging, error);
    if (r < 0)
        return r;
    CLEANUP(run_done) Run run =
        run_new(task->config, target->name, xstrdup(path_basename(staging.path)), xstrdup(staging.path));
    run.target = target;
    run.engine = engine_of(target);
    run.lenient = task->campaign->id > 0 && !task->campaign->supervised;
    run.replay_millicores = MIN(budget_helpers(task->config), target->settings.millicores);

    r = measure_run(&run, material, task->signals, &coverage, error);
    warn_of_variants(target, &run.warnings);
    add_texts(&coverage.report, "notes", NOTES_MAX, &run.warnings);
    STRV_FOREACH (warning, &run.warnings)
        if (r < 0 || !task->is_quiet)
            log_warning("%s: %s", target->name, warning);
    if (r < 0)
        return r;

    if (task->campaign->id > 0)
        events_format(task->campaign, time, &coverage, events);
    if (!task->keeps_report)
        return 0;
    summarise(task, material, &run, &coverage, summary);
    return keep_report(material, &coverage.report, summary, staging.path, error);
}

int task_run(const Task *task, Buffer *events, Error *error) {
    CLEANUP(material_done) Material material = { .folder = FOLDER_INIT };
    AUTO_JSON json_t *summary = must_have(json_object());
    AUTO_FREE char *stamp = NULL, *digest = NULL;
    const int64_t time = time_now();

    material_find(&material, task->config, task->target, task->campaign);
    int r = check_access(task->target, error) ?: material_stamp(&material, &stamp, error);
    if (r < 0 || (task->if_changed && is_unchanged(task, stamp)))
        return r;
    r = runner_of(task->target)->digest(task->config, task->target, &digest, error);
    if (r < 0)
        return r;
    json_put_text(summary, "target", task->target->name);
    json_put_time(summary, "time", time);
    json_put_text(summary, "build", digest);
    json_put_text(summary, "stamp", stamp);
    return measure(task, &material, time, summary, events, error);
}
