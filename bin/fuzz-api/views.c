#include "views.h"

#include <math.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "campaign/summary.h"
#include "infra.h"
#include "redact.h"
#include "target/json.h"
#include "target/runners.h"

typedef struct Alias {
    const char *theirs;
    const char *ours;
} Alias;

static const Alias campaign_aliases[] = {
    { "target_name", "target" },
    { "max_retries", "retries" },
    { "max_duration_seconds", "duration_seconds" },
    { "updated_at", "changed_at" },
    { "final_coverage", "coverage_edges" },
    { "final_corpus_count", "corpus_inputs" },
    { "final_corpus_bytes", "corpus_bytes" },
    { "total_executions", "executions" },
    { "avg_exec_per_sec", "mean_exec_per_second" },
    { 0 },
};

static const Alias crash_aliases[] = {
    { "target_name", "target" },
    { "file_path", "path" },
    { "file_size", "size" },
    { 0 },
};

/* Of a target, only these are shown: a command or a container's options may hold a secret. */
static const char *const target_keys[] = {
    "name",         "source",   "runner",  "engine",     "problem",          "cpus",
    "memory_bytes", "priority", "retries", "keep_going", "duration_seconds", "slice_seconds",
};

/* Unlike json_put_text() and its kin, these show what is unknown as null. */
static void put(json_t *object, const char *key, json_t *value) {
    (void) json_object_set_new(object, key, value ?: json_null());
}

static void put_copy(json_t *object, const char *key, const json_t *from, const char *from_key) {
    put(object, key, json_incref(json_object_get(from, from_key)));
}

static void put_text(json_t *object, const char *key, const char *text) {
    put(object, key, NULL);
    json_put_text(object, key, text && text[0] ? text : NULL);
}

static void put_count(json_t *object, const char *key, int64_t count) {
    put(object, key, count == ABSENT ? NULL : json_integer(count));
}

static void put_aliases(json_t *object, const Alias *aliases) {
    for (; aliases->theirs; aliases++)
        put_copy(object, aliases->theirs, object, aliases->ours);
}

static int64_t megabytes(int64_t bytes) {
    return bytes == ABSENT ? ABSENT : bytes / MIB;
}

static void put_limits(json_t *object, int64_t millicores, int64_t memory) {
    json_t *limits = must_have(json_object());
    put_count(limits, "cpu_quota", millicores * QUOTA_PER_MILLICORE);
    put_count(limits, "memory_mb", megabytes(memory));
    put(object, "resource_limits", limits);
}

/* The build that it took up last, or NULL. This stays the same while variants take turns. */
static const json_t *last_build(const json_t *campaign) {
    const json_t *builds = json_object_get(campaign, "builds");
    return json_array_get(builds, json_array_size(builds) - 1);
}

static json_t *words_of(const Campaign *campaign) {
    AUTO_FREE char *note = campaign_note(campaign), *started = actor_describe(campaign->started_by);
    json_t *words = must_have(json_object());

    json_put_text(words, "state", campaign_state_word(campaign));
    json_put_text(words, "note", note);
    json_put_text(words, "started", started);
    return words;
}

int view_campaign(Db *db, const Campaign *campaign, json_t **ret_object) {
    CLEANUP(attempt_list_done) AttemptList builds = { 0 };
    CLEANUP(settings_done) Settings overrides = campaign_overrides(campaign);
    CLEANUP(yield_report_done) YieldReport yield = { 0 };
    AUTO_FREE char *note = campaign_stored_note(campaign);

    const int r = attempt_list_distinct(db, campaign->id, &builds) ?: yield_report_load(db, campaign, &yield);
    if (r < 0)
        return r;
    json_t *object = redact_build_args(campaign_with_builds_to_json(campaign, &builds));
    const json_t *build = last_build(object);

    json_put_text(object, "note", note);
    put(object, "words", words_of(campaign));
    yield_report_put(&yield, object);
    put_aliases(object, campaign_aliases);
    put_limits(object, campaign->millicores, campaign->memory);
    put_count(object, "peak_rss_mb", megabytes(campaign->peak_rss_bytes));
    put_text(object, "modules", json_get_text(build, "modules") ?: env_get(&overrides.env, MODULES));
    redact_put_variables(object, &overrides.env);
    put_copy(object, "image_tag", runner_traits(runner_kind_of(campaign->runner))->image ? build : NULL,
             "program");
    /* Each attempt has a container of its own. */
    put(object, "container_id", NULL);
    *ret_object = object;
    return 0;
}

int view_summary(Db *db, const Campaign *campaign, json_t **ret_object) {
    const int r = view_campaign(db, campaign, ret_object);
    if (r < 0)
        return r;
    put_copy(*ret_object, "duration_seconds", *ret_object, "run_seconds");
    put_copy(*ret_object, "cxxflags", json_object_get(last_build(*ret_object), "build_args"), "CXXFLAGS");
    return 0;
}

json_t *view_target(const Target *target) {
    AUTO_JSON json_t *whole = target_to_json(target);
    json_t *object = must_have(json_object());

    for (size_t i = 0; i < ARRAY_SIZE(target_keys); i++)
        put_copy(object, target_keys[i], whole, target_keys[i]);
    put_text(object, "cxxflags", env_get(&target->container.build_args, "CXXFLAGS"));
    put_text(object, "fuzz", env_get(&target->container.build_args, "FUZZ") ?: target->name);
    put_text(object, "modules", env_get(&target->settings.env, MODULES));
    redact_put_variables(object, &target->settings.env);
    put_limits(object, target->settings.millicores, target->settings.memory);
    return object;
}

json_t *view_crash(const Crash *crash) {
    json_t *object = crash_to_json(crash);
    put_aliases(object, crash_aliases);
    /* Receivers hear of bugs, and never of each artifact. */
    put(object, "notified", json_false());
    return object;
}

json_t *view_schedule(const json_t *listed) {
    static const Alias aliases[] = {
        { "id", "timer" },      { "name", "target" }, { "next_run", "next_run" },
        { "target", "target" }, { "when", "when" },   { "problem", "problem" },
    };
    json_t *object = must_have(json_object());
    for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
        put_copy(object, aliases[i].theirs, listed, aliases[i].ours);
    return object;
}

static void put_allocation(json_t *object, Resources reserved, Resources budget) {
    put_count(object, "cpu_allocated", reserved.millicores * QUOTA_PER_MILLICORE);
    put_count(object, "cpu_total", budget.millicores * QUOTA_PER_MILLICORE);
    put_count(object, "memory_allocated_mb", megabytes(reserved.memory));
    put_count(object, "memory_total_mb", megabytes(budget.memory));
}

static json_t *percent(int64_t part, int64_t whole) {
    return json_real(whole > 0 ? round(1000 * (double) part / (double) whole) / 10 : 0);
}

json_t *view_resources(const Backend *backend) {
    const Resources reserved = backend->totals.load.reserved, budget = backend->loaded->budget;
    json_t *object = must_have(json_object());

    put_allocation(object, reserved, budget);
    put_count(object, "cpu_remaining", MAX(budget.millicores - reserved.millicores, 0) * QUOTA_PER_MILLICORE);
    put_count(object, "memory_remaining_mb", megabytes(MAX(budget.memory - reserved.memory, 0)));
    put(object, "cpu_utilization_pct", percent(reserved.millicores, budget.millicores));
    put(object, "memory_utilization_pct", percent(reserved.memory, budget.memory));
    put_count(object, "active_allocations", backend->totals.reserving);
    put_count(object, "queue_depth", backend->totals.load.queued);
    put_count(object, "disk_free_bytes", disk_free(backend->loaded->config.state));
    put_count(object, "disk_reserve_bytes", backend->loaded->config.disk_reserve);
    return object;
}

json_t *view_totals(const Backend *backend) {
    const HostTotals *totals = &backend->totals;
    json_t *object = must_have(json_object());

    put_count(object, "active_campaigns", totals->active);
    put_count(object, "queued_campaigns", totals->load.queued);
    put_count(object, "completed_campaigns", totals->completed);
    put_count(object, "failed_campaigns", totals->failed);
    put_count(object, "total_crashes", totals->crashes);
    put_count(object, "total_targets", backend->targets_problem ? ABSENT : (int64_t) backend->targets.count);
    put_count(object, "new_bugs", totals->new_bugs);
    put_count(object, "untriaged_crashes", totals->untriaged);
    put_allocation(object, totals->load.reserved, backend->loaded->budget);
    return object;
}
