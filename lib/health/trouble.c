#include "health/trouble.h"

#include "base/bell.h"
#include "base/path.h"
#include "base/text.h"
#include "budget/budget.h"
#include "db/damage.h"
#include "db/delivery.h"
#include "health/state.h"
#include "health/stop-note.h"
#include "manager/manager.h"
#include "state/layout.h"

const char *const trouble_kind_names[TROUBLE_KIND_COUNT] = {
    [TROUBLE_CONFIGURATION] = "configuration", [TROUBLE_STATE] = "state",   [TROUBLE_DISK] = "disk",
    [TROUBLE_DATABASE] = "database",           [TROUBLE_DAEMON] = "daemon", [TROUBLE_CAMPAIGN] = "campaign",
    [TROUBLE_RECEIVER] = "receiver",
};

const char *const daemon_units[] = {
    "fuzzpipe-budget.service", "fuzzpipe-metrics.service", "fuzzpipe-triage.service",
    "fuzzpipe-notify.service", "fuzzpipe-health.service",  NULL,
};

typedef struct Search {
    const Config *config;
    TroubleList *list;
    Manager *manager; /* or NULL */
    UnitList units;
    Db *db; /* or NULL */
    CampaignList live;
    bool has_cause; /* a trouble of the host has been found */
} Search;

static void search_done(Search *search) {
    manager_closep(&search->manager);
    unit_list_done(&search->units);
    db_closep(&search->db);
    campaign_list_done(&search->live);
}

/* A sentence of ours has its cure after the first semicolon. usual_cure is for one that has none. */
static void add(Search *search, TroubleKind kind, const char *subject, const char *sentence,
                const char *usual_cure) {
    TroubleList *list = search->list;
    const char *semicolon = strstr(sentence, "; ");

    list->items = xreallocarray(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (Trouble){
        .kind = kind,
        .subject = xstrdup(subject),
        .message = semicolon ? xstrndup(sentence, (size_t) (semicolon - sentence)) : xstrdup(sentence),
        .cure = xstrdup(semicolon ? semicolon + 2 : usual_cure),
        .is_consequence = search->has_cause && (kind == TROUBLE_DAEMON || kind == TROUBLE_CAMPAIGN),
    };
    search->has_cause |= kind <= TROUBLE_DATABASE;
}

static void add_for_unit(Search *search, TroubleKind kind, const char *subject, const char *unit,
                         const char *sentence) {
    AUTO_FREE char *cure =
        xasprintf("see: journalctl %s-u %s", search->config->scope == SCOPE_USER ? "--user " : "", unit);
    add(search, kind, subject, sentence, cure);
}

static void look_at_configuration(Search *search) {
    const Config *config = search->config;
    const bool is_missing = access(config->path, F_OK) < 0 && errno == ENOENT;
    CLEANUP(config_done) Config fresh = { 0 };
    Error error;

    if (!is_missing && config_load(&(ConfigChoice){ config->path, config->scope }, &fresh, &error) < 0)
        add(search, TROUBLE_CONFIGURATION, config->path, error.message, "correct that line");
}

static void look_at_state(Search *search, bool is_their_user) {
    const Config *config = search->config;
    AUTO_FREE char *database = path_join(config->state, DATABASE_FILE);
    const int64_t space = disk_free(config->state);
    Error error;

    if (is_their_user && state_check_access(config, &error) < 0)
        add(search, TROUBLE_STATE, config->state, error.message, NULL);
    else if (state_check_room(config, &error) < 0)
        add(search, TROUBLE_DISK, config->state, error.message, NULL);
    else if ((!search->db || damage_is_known(config->state)) && state_check_database(config, &error) < 0)
        add(search, TROUBLE_DATABASE, database, error.message, "see the kernel's log");
    else if (space != ABSENT && space < config->disk_reserve) {
        error_format(&error, 0, "the disk of %s has less free than disk.reserve, %s, so campaigns wait",
                     config->state, format_size(config->disk_reserve).text);
        add(search, TROUBLE_DISK, config->state, error.message, "free some space");
    }
}

static void look_at_daemon(Search *search, const char *name, bool is_needed) {
    const Unit *unit = unit_find(&search->units, name);
    const bool runs = unit && unit->is_up && !unit->awaits_restart;
    AUTO_FREE char *complaint = runs ? manager_get_complaint(search->manager, name) : NULL;
    AUTO_FREE char *failure =
        unit && unit->awaits_restart ? manager_get_failure(search->manager, name) : NULL;
    AUTO_FREE char *sentence = NULL;

    if (complaint)
        sentence = xasprintf("%s cannot work: %s", name, complaint);
    else if (failure)
        sentence = xasprintf("%s has died (%s), and is being started again", name, failure);
    else if (is_needed && !(unit && unit->is_up))
        sentence = xasprintf("%s does not run, although campaigns do; run: systemctl %sstart %s", name,
                             search->config->scope == SCOPE_USER ? "--user " : "", name);
    if (sentence)
        add_for_unit(search, TROUBLE_DAEMON, name, name, sentence);
}

static void look_at_daemons(Search *search) {
    bool has_campaigns = false;

    LIST_FOREACH (campaign, &search->live) {
        AUTO_FREE char *name = instance_unit(campaign->instance);
        const Unit *unit = unit_find(&search->units, name);
        has_campaigns |= unit && unit->is_up && !unit->is_leaving && campaign->claimed;
    }
    for (const char *const *name = daemon_units; *name; name++)
        look_at_daemon(search, *name, has_campaigns);
}

/* Why a campaign whose bell has no listener is not merely between two launchers; or NULL. */
static char *explain_absence(const Search *search, const Campaign *campaign, const char *name) {
    const Unit *unit = unit_find(&search->units, name);

    if (stop_note_exists(search->config, campaign->instance))
        return xstrdup("it has been stopped, which the database does not show yet");
    if (!search->manager || !campaign->supervised)
        return NULL;
    if (unit && unit->is_up)
        return manager_get_complaint(search->manager, name);
    return campaign->claimed ? xasprintf("%s does not run", name) : NULL;
}

static void look_at_campaign(Search *search, const Campaign *campaign) {
    AUTO_FREE char *bell = layout_campaign(search->config->state, campaign->id, CAMPAIGN_BELL);
    AUTO_FREE char *unit = instance_unit(campaign->instance);
    /* The bell of a state that is closed to us tells nothing. */
    AUTO_FREE char *absence =
        search->db && bell_has_listener(bell) ? NULL : explain_absence(search, campaign, unit);
    const char *why = absence ?: campaign->held ? campaign->waiting : NULL;

    if (why)
        add_for_unit(search, TROUBLE_CAMPAIGN, campaign->instance, unit, why);
}

static void look_at_receivers(Search *search) {
    CLEANUP(stuck_receiver_list_done) StuckReceiverList stuck = { 0 };

    if (search->db && search->config->receiver_count > 0)
        (void) delivery_list_stuck(search->db, &stuck);
    for (size_t i = 0; stuck.count > 0 && i < search->config->receiver_count; i++) {
        const Receiver *receiver = &search->config->receivers[i];
        AUTO_FREE char *key = receiver_key(receiver);

        LIST_FOREACH (one, &stuck) {
            AUTO_FREE char *sentence =
                xasprintf("the receiver at %s misses notices: %s", receiver->origin, one->problem);
            if (streq(one->key, key))
                add(search, TROUBLE_RECEIVER, receiver->origin, sentence,
                    one->is_given_up ? "that is given up, and is shown here for a day at most"
                                     : "mend it, and it gets those that wait");
        }
    }
}

void troubles_find(const Config *config, bool is_their_user, Db *opened, TroubleList *list) {
    CLEANUP(search_done) Search search = { .config = config, .list = list, .manager = manager_of(config) };
    Error ignored, error;

    if (search.manager && manager_list_units(search.manager, &search.units, &ignored) < 0)
        manager_close(TAKE(search.manager));
    (void) db_open(config->state, DB_READ, &search.db, &ignored);
    if (search.db || opened)
        (void) campaign_list_live(search.db ?: opened, &search.live);

    look_at_configuration(&search);
    look_at_state(&search, is_their_user);
    if (search.manager)
        look_at_daemons(&search);
    LIST_FOREACH (campaign, &search.live)
        look_at_campaign(&search, campaign);
    look_at_receivers(&search);
    /* Last, since it is the cause of no other. */
    AUTO_FREE char *lost = path_join(config->state, DATABASE_LOST);
    if (state_check_history(config, &error) < 0)
        add(&search, TROUBLE_DATABASE, lost, error.message, NULL);
}

const Trouble *trouble_find(const TroubleList *list, TroubleKind kind, const char *subject) {
    LIST_FOREACH (trouble, list)
        if (trouble->kind == kind && streq(trouble->subject, subject))
            return trouble;
    return NULL;
}

json_t *trouble_to_json(const Trouble *trouble) {
    json_t *object = must_have(json_object());
    json_put_text(object, "kind", trouble_kind_names[trouble->kind]);
    json_put_text(object, "subject", trouble->subject);
    json_put_text(object, "message", trouble->message);
    json_put_text(object, "cure", trouble->cure);
    return object;
}

void trouble_list_done(TroubleList *list) {
    LIST_FOREACH (trouble, list) {
        free(trouble->subject);
        free(trouble->message);
        free(trouble->cure);
    }
    free(list->items);
    *list = (TroubleList){ 0 };
}
