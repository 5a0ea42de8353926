#include "upstream.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "campaign/summary.h"
#include "target/json.h"

#define MODULES "MODULES"
#define HIDDEN "***"

enum {
    /* A quota is microseconds of CPU in each 100 ms. */
    QUOTA_PER_MILLICORE = 100
};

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

static void put_variables(json_t *object, const Strv *env) {
    CLEANUP(strv_done) Strv hidden = { 0 };
    STRV_FOREACH (assignment, env)
        if (!startswith(assignment, MODULES "="))
            strv_addf(&hidden, "%.*s=" HIDDEN, (int) strcspn(assignment, "="), assignment);
    json_put_env(object, "env_overrides", &hidden);
}

/* Compose fills them from the environment, so they may be secrets. These two are fields of a target. */
static void hide_values(json_t *arguments) {
    const char *name;
    json_t *value;

    json_object_foreach (arguments, name, value) {
        if (!streq(name, "FUZZ") && !streq(name, "CXXFLAGS"))
            (void) json_string_set(value, HIDDEN);
    }
}

json_t *upstream_hide_arguments(json_t *value) {
    const char *key;
    json_t *member;

    for (size_t i = 0; i < json_array_size(value); i++)
        (void) upstream_hide_arguments(json_array_get(value, i));
    json_object_foreach (value, key, member) {
        if (streq(key, "build_args"))
            hide_values(member);
        else
            (void) upstream_hide_arguments(member);
    }
    return value;
}

/* What its last attempt ran, or NULL. */
static const json_t *last_build(const json_t *campaign) {
    const json_t *builds = json_object_get(campaign, "builds");
    return json_array_get(builds, json_array_size(builds) - 1);
}

int upstream_campaign(Db *db, const Campaign *campaign, json_t **ret_object) {
    CLEANUP(attempt_list_done) AttemptList variants = { 0 };
    CLEANUP(settings_done) Settings overrides = campaign_overrides(campaign);
    AUTO_FREE char *note = campaign_note(campaign);

    const int r = attempt_list_variants(db, campaign->id, &variants);
    if (r < 0)
        return r;
    json_t *object = upstream_hide_arguments(campaign_with_builds_to_json(campaign, &variants));
    const json_t *build = last_build(object);

    json_put_text(object, "note", note);
    put_aliases(object, campaign_aliases);
    put_limits(object, campaign->millicores, campaign->memory);
    put_count(object, "peak_rss_mb", megabytes(campaign->peak_rss_bytes));
    put_text(object, "modules", json_get_text(build, "modules") ?: env_get(&overrides.env, MODULES));
    put_variables(object, &overrides.env);
    put_copy(object, "image_tag", streq(campaign->runner, runner_kind_name(RUNNER_DOCKER)) ? build : NULL,
             "program");
    /* Each attempt has a container of its own. */
    put(object, "container_id", NULL);
    *ret_object = object;
    return 0;
}

int upstream_summary(Db *db, const Campaign *campaign, json_t **ret_object) {
    const int r = upstream_campaign(db, campaign, ret_object);
    if (r < 0)
        return r;
    put_copy(*ret_object, "duration_seconds", *ret_object, "run_seconds");
    put_copy(*ret_object, "cxxflags", json_object_get(last_build(*ret_object), "build_args"), "CXXFLAGS");
    return 0;
}

json_t *upstream_target(const Target *target) {
    AUTO_JSON json_t *whole = target_to_json(target);
    json_t *object = must_have(json_object());

    for (size_t i = 0; i < ARRAY_SIZE(target_keys); i++)
        put_copy(object, target_keys[i], whole, target_keys[i]);
    put_text(object, "cxxflags", env_get(&target->container.build_args, "CXXFLAGS"));
    put_text(object, "fuzz", env_get(&target->container.build_args, "FUZZ") ?: target->name);
    put_text(object, "modules", env_get(&target->settings.env, MODULES));
    put_variables(object, &target->settings.env);
    put_limits(object, target->settings.millicores, target->settings.memory);
    return object;
}

json_t *upstream_crash(const Crash *crash) {
    json_t *object = crash_to_json(crash);
    put_aliases(object, crash_aliases);
    /* Receivers hear of bugs, and never of each artifact. */
    put(object, "notified", json_false());
    return object;
}

json_t *upstream_schedule(const json_t *listed) {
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

json_t *upstream_resources(const Site *site) {
    const Resources reserved = site->totals.load.reserved, budget = site->edition->budget;
    json_t *object = must_have(json_object());

    put_allocation(object, reserved, budget);
    put_count(object, "cpu_remaining", MAX(budget.millicores - reserved.millicores, 0) * QUOTA_PER_MILLICORE);
    put_count(object, "memory_remaining_mb", megabytes(MAX(budget.memory - reserved.memory, 0)));
    put(object, "cpu_utilization_pct", percent(reserved.millicores, budget.millicores));
    put(object, "memory_utilization_pct", percent(reserved.memory, budget.memory));
    put_count(object, "active_allocations", site->totals.reserving);
    put_count(object, "queue_depth", site->totals.load.queued);
    put_count(object, "disk_free_bytes", disk_free(site->edition->config.state));
    put_count(object, "disk_reserve_bytes", site->edition->config.disk_reserve);
    return object;
}

json_t *upstream_totals(const Site *site) {
    const Totals *totals = &site->totals;
    json_t *object = must_have(json_object());

    put_count(object, "active_campaigns", totals->active);
    put_count(object, "queued_campaigns", totals->load.queued);
    put_count(object, "completed_campaigns", totals->completed);
    put_count(object, "failed_campaigns", totals->failed);
    put_count(object, "total_crashes", totals->crashes);
    put_count(object, "total_targets", site->targets_problem ? ABSENT : (int64_t) site->targets.count);
    put_count(object, "new_bugs", totals->new_bugs);
    put_allocation(object, totals->load.reserved, site->edition->budget);
    return object;
}

/* A number in a body, which times factor and over divisor is a setting. */
typedef struct Field {
    const char *name;
    size_t offset;
    int64_t min, max, factor, divisor;
    const char *not_zero; /* why 0, their "unlimited", cannot be */
} Field;

#define RESERVED "every campaign reserves its share of the budget"
#define SECONDS_MAX (10 * 366 * DAY / SECOND)

static const Field fields[] = {
    { "cpu_quota", offsetof(Settings, millicores), 1000, INT32_MAX, 1, QUOTA_PER_MILLICORE, RESERVED },
    { "memory_mb", offsetof(Settings, memory), 1, INT32_MAX, MIB, 1, RESERVED },
    { "priority", offsetof(Settings, priority), 1, 10, 1, 1, NULL },
    { "max_retries", offsetof(Settings, retries), 0, 20, 1, 1, NULL },
    { "max_duration_seconds", offsetof(Settings, duration), 1, SECONDS_MAX, SECOND, 1,
      "only the configuration may let a campaign run without end" },
    { "slice_seconds", offsetof(Settings, slice), 0, SECONDS_MAX, SECOND, 1, NULL },
};

/* NULL if it is missing or null. */
static const json_t *given(const json_t *body, const char *name, Strv *keys) {
    const json_t *value = json_object_get(body, name);
    strv_add(keys, name);
    return json_is_null(value) ? NULL : value;
}

static int read_field(Exchange *x, const Field *field, const json_t *value, Settings *settings) {
    const double number = json_is_number(value) ? json_number_value(value) : -1;

    if (number == 0 && field->not_zero)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "%s cannot be 0 for unlimited, since %s; leave it out to get the target's own",
                      field->name, field->not_zero);
    if (number < (double) field->min || number > (double) field->max || number != floor(number))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "%s must be a whole number from %" PRId64 " to %" PRId64, field->name, field->min,
                      field->max);
    *(int64_t *) ((char *) settings + field->offset) = (int64_t) number * field->factor / field->divisor;
    return 0;
}

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* An image's script may expand a value, and a sanitizer's options can name a program. So a value
 * holds nothing with which to spell a path or a second word. */
static int read_variable(Exchange *x, const char *field, const char *name, const json_t *value,
                         Settings *settings) {
    const char *text = json_string_value(value);

    if (!text || strlen(text) > VALUE_BYTES_MAX || text[strspn(text, NAME_CHARACTERS ".,:=+-")] != '\0' ||
        strstr(text, ".."))
        return refuse(
            x, MHD_HTTP_UNPROCESSABLE_CONTENT,
            "%.100s must be a string of up to %d letters, digits and _.,:=+-, with no two dots in a row",
            field, VALUE_BYTES_MAX);
    if (name[0] == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0')
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "env_overrides has a key that is no variable's name");
    env_set(&settings->env, name, text);
    return 0;
}

int upstream_read_settings(Exchange *x, const json_t *body, Settings *settings, Strv *keys) {
    const json_t *value;
    const char *name;

    for (const Field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
        if ((value = given(body, field->name, keys)) && read_field(x, field, value, settings) < 0)
            return REFUSED;

    if ((value = given(body, "keep_going", keys)) && !json_is_boolean(value))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "keep_going must be true or false");
    settings->keep_going = value ? json_is_true(value) : ABSENT;

    json_t *variables = (json_t *) given(body, "env_overrides", keys);
    if (variables && !json_is_object(variables))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "env_overrides must be an object of strings");
    json_object_foreach (variables, name, value) {
        if (read_variable(x, name, name, value, settings) < 0)
            return REFUSED;
    }
    return (value = given(body, "modules", keys)) ? read_variable(x, "modules", MODULES, value, settings) : 0;
}

int upstream_check_variables(Exchange *x, const Settings *settings, const Target *target) {
    STRV_FOREACH (assignment, &settings->env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        if (!streq(name, MODULES) && !env_get(&target->settings.env, name))
            return refuse(
                x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                "env_overrides cannot set %.100s, which the configuration of %s does not name; add it under env: there",
                name, target->name);
    }
    return 0;
}
