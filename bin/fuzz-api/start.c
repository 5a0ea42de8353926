/* Starting campaigns: one, or for a commit many. */
#include "base/text.h"
#include "campaigns.h"
#include "control/batch.h"
#include "handlers.h"
#include "upstream.h"

typedef struct Start {
    json_t *body;
    Strv keys; /* that the body may have */
    Settings overrides;
    TargetList targets;
    Manager *manager;
    Batch batch;
} Start;

static void start_done(Start *start) {
    batch_done(&start->batch);
    json_decref(start->body);
    strv_done(&start->keys);
    settings_done(&start->overrides);
    target_list_done(&start->targets);
    manager_closep(&start->manager);
}

static int read_body(Exchange *x, Start *start) {
    start->overrides = settings_empty();
    if (body_object(x, &start->body) ?: upstream_read_settings(x, start->body, &start->overrides, &start->keys) ?: body_check_keys(x, start->body, &start->keys))
        return REFUSED;
    return x->edition->problem ? refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", x->edition->problem) : 0;
}

/* Only by the name that the configuration gives it: never a path, as fuzzctl run would take. */
static int add_target(Exchange *x, Start *start, const char *name) {
    TargetList *list = &start->targets;
    Target target = { 0 };
    Error error;

    if (!target_name_is_valid(name))
        return refuse(x, MHD_HTTP_BAD_REQUEST, "unknown target '%.200s'; /targets lists them", name);
    LIST_FOREACH (known, list)
        if (streq(known->name, name))
            return 0;
    const int r = target_find(&x->edition->config, name, &target, &error);
    if (r < 0)
        return refuse(x, r == -ENOENT ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_SERVICE_UNAVAILABLE, "%s",
                      error.message);
    list->items = xreallocarray(list->items, list->count + 1, sizeof target);
    list->items[list->count++] = target;
    return 0;
}

/* Leaves the outcome for each target in start->batch. */
static int launch(Exchange *x, Start *start, const char *actor) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    Batch *batch = &start->batch;
    Error error;

    LIST_FOREACH (target, &start->targets)
        if (upstream_check_variables(x, &start->overrides, target) < 0)
            return REFUSED;
    if (manager_open(x->edition->config.scope, &start->manager, &error) < 0)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message);

    const Control control = control_of(x, start->manager, actor);
    batch->targets = &start->targets;
    batch->overrides = &start->overrides;
    batch->until = ABSENT;
    if (stored(x, batch_queue(&control, batch)) < 0)
        return REFUSED;
    /* A campaign that cannot start has failed, and says why. */
    for (size_t i = 0; i < start->targets.count; i++)
        if (batch->entries[i].id > 0)
            (void) control_start(&control, batch->entries[i].id, &error);
    for (size_t i = 0; i < start->targets.count; i++)
        if (batch->entries[i].id > 0)
            (void) control_await_start(&control, batch->entries[i].id, &campaign, &error);
    return 0;
}

int post_campaign(Exchange *x) {
    CLEANUP(start_done) Start start = { 0 };
    const char *name;

    strv_add(&start.keys, "target_name");
    if (read_body(x, &start) ?: body_text(x, start.body, "target_name", &name))
        return REFUSED;
    if (!name)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "target_name is missing; /targets lists them");
    if (add_target(x, &start, name) ?: launch(x, &start, ACTOR))
        return REFUSED;

    const BatchEntry *entry = &start.batch.entries[0];
    if (entry->refusal)
        return refuse(x,
                      start.targets.items[0].problem ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "%s", entry->refusal);
    return reply_campaign(x, MHD_HTTP_CREATED, entry->id);
}

static int read_targets(Exchange *x, Start *start) {
    const json_t *names = json_object_get(start->body, "targets");
    Error error;

    if (!names || json_is_null(names))
        return target_list(&x->edition->config, &start->targets, &error) < 0
                   ? refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message)
                   : 0;
    for (size_t i = 0; i < MAX(json_array_size(names), 1); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                          "targets must be an array of names; leave it out for all");
        if (add_target(x, start, name) < 0)
            return REFUSED;
    }
    return 0;
}

static int sort_outcome(Db *db, const BatchEntry *entry, const char *target, json_t *started,
                        json_t *skipped) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    json_t *object = NULL;

    if (entry->id > 0)
        return campaign_get(db, entry->id, &campaign) ?: upstream_campaign(db, &campaign, &object) ?: json_array_append_new(started, object);
    object = must_have(json_pack("{s:s}", "target", target));
    json_put_text(object, "reason", entry->refusal ?: "it has a live campaign already");
    return json_array_append_new(skipped, object);
}

int post_ci_hook(Exchange *x) {
    CLEANUP(start_done) Start start = { .batch.all = true };
    const char *commit, *trigger;

    strv_add_all(&start.keys, "commit", "trigger", "targets");
    if (read_body(x, &start) ?: body_text(x, start.body, "commit", &commit) ?: body_text(x, start.body, "trigger", &trigger) ?: read_targets(x, &start))
        return REFUSED;
    AUTO_FREE char *actor =
        xasprintf("ci-hook%s%s%s%s", trigger ? " " : "", trigger ?: "", commit ? " at " : "", commit ?: "");
    if (launch(x, &start, actor) < 0)
        return REFUSED;

    json_t *started = json_array(), *skipped = json_array();
    AUTO_JSON json_t *answer =
        must_have(json_pack("{s:s, s:s?, s:s?, s:o, s:o}", "status", "acknowledged", "commit", commit,
                            "trigger", trigger, "campaigns", started, "skipped", skipped));
    for (size_t i = 0; i < start.targets.count; i++)
        if (stored(x, sort_outcome(x->db, &start.batch.entries[i], start.targets.items[i].name, started,
                                   skipped)) < 0)
            return REFUSED;
    return reply_json(x, MHD_HTTP_OK, TAKE(answer));
}
