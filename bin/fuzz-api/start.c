/* Starting campaigns: one, or for a commit many. */
#include "base/text.h"
#include "campaigns.h"
#include "control/batch.h"
#include "handlers.h"
#include "overrides.h"
#include "views.h"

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
    if (body_object(x, &start->body) < 0 ||
        overrides_read(x, start->body, &start->overrides, &start->keys) < 0 ||
        body_check_keys(x, start->body, &start->keys) < 0)
        return REFUSED;
    return x->loaded->problem ? refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", x->loaded->problem) : 0;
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
    const int r = target_find(&x->loaded->config, name, &target, &error);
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
        if (overrides_check_variables(x, &start->overrides, target) < 0)
            return REFUSED;
    if (manager_open(x->loaded->config.scope, &start->manager, &error) < 0)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message);

    const Control control = control_of(x, start->manager, actor);
    batch->targets = &start->targets;
    batch->overrides = &start->overrides;
    batch->until = ABSENT;
    if (check_db(x, batch_queue(&control, batch)) < 0)
        return REFUSED;
    /* Errors are ignored here: a campaign that cannot start is marked as failed, with the reason. */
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
    if (read_body(x, &start) < 0 || body_text(x, start.body, "target_name", &name) < 0)
        return REFUSED;
    if (!name)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "target_name is missing; /targets lists them");
    if (add_target(x, &start, name) < 0 || launch(x, &start, ACTOR_API) < 0)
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
        return target_list(&x->loaded->config, &start->targets, &error) < 0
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

static int add_outcome(Db *db, const BatchEntry *entry, const char *target, json_t *started,
                       json_t *skipped) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    json_t *object = NULL;

    if (entry->id > 0) {
        int r = campaign_get(db, entry->id, &campaign);
        if (r == 0)
            r = view_campaign(db, &campaign, &object);
        return r < 0 ? r : json_array_append_new(started, object);
    }
    object = must_have(json_pack("{s:s}", "target", target));
    json_put_text(object, "reason", entry->refusal ?: "it has a live campaign already");
    return json_array_append_new(skipped, object);
}

/* "ci-hook TRIGGER at COMMIT", without the parts that are NULL. */
static char *hook_actor(const char *trigger, const char *commit) {
    Buffer actor = { 0 };
    buffer_puts(&actor, ACTOR_HOOK);
    if (trigger)
        buffer_printf(&actor, " %s", trigger);
    if (commit)
        buffer_printf(&actor, " at %s", commit);
    return buffer_take(&actor);
}

int post_ci_hook(Exchange *x) {
    CLEANUP(start_done) Start start = { .batch.all = true };
    const char *commit, *trigger;

    strv_add_all(&start.keys, "commit", "trigger", "targets");
    if (read_body(x, &start) < 0 || body_text(x, start.body, "commit", &commit) < 0 ||
        body_text(x, start.body, "trigger", &trigger) < 0 || read_targets(x, &start) < 0)
        return REFUSED;
    AUTO_FREE char *actor = hook_actor(trigger, commit);
    if (launch(x, &start, actor) < 0)
        return REFUSED;

    json_t *started = json_array(), *skipped = json_array();
    AUTO_JSON json_t *answer =
        must_have(json_pack("{s:s, s:s?, s:s?, s:o, s:o}", "status", "acknowledged", "commit", commit,
                            "trigger", trigger, "campaigns", started, "skipped", skipped));
    for (size_t i = 0; i < start.targets.count; i++)
        if (check_db(x, add_outcome(x->db, &start.batch.entries[i], start.targets.items[i].name, started,
                                    skipped)) < 0)
            return REFUSED;
    return reply_json(x, MHD_HTTP_OK, TAKE(answer));
}
