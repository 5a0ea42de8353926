#include "backend.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/bug.h"
#include "db/queue.h"
#include "db/tally.h"
#include "host/home.h"
#include "state/layout.h"

#define TARGETS_FRESH (2 * SECOND)
/* How long the configuration must name other directories before we believe it. While the file is being
 * written it may be empty, and an empty one names the default directories. */
#define MOVE_DELAY SECOND

enum {
    /* Listing a folder of fuzzers reads them all, and may take a twentieth of our time at most. */
    TARGETS_FRESH_FACTOR = 20
};

LoadedConfig *loaded_config_hold(LoadedConfig *loaded) {
    loaded->holders++;
    return loaded;
}

void loaded_config_release(LoadedConfig *loaded) {
    if (!loaded || --loaded->holders > 0)
        return;
    config_done(&loaded->config);
    free(loaded->problem);
    free(loaded);
}

/* Takes over config. */
static void set_config(Backend *backend, Config *config, Resources budget, const char *problem) {
    LoadedConfig *loaded = xcalloc(1, sizeof *loaded);
    *loaded = (LoadedConfig){ 1, &backend->choice, *config, budget, xstrdup(problem) };
    *config = (Config){ 0 };
    loaded_config_release(backend->loaded);
    backend->loaded = loaded;
    backend->targets_expire_at = 0;
}

/* Enough to read, stop, pause and resume campaigns. */
static Config directories_of(const Config *config) {
    return (Config){ .scope = config->scope,
                     .path = xstrdup(config->path),
                     .state = xstrdup(config->state),
                     .textfile = xstrdup(config->textfile),
                     .disk_reserve = config->disk_reserve };
}

void backend_refresh(Backend *backend) {
    const LoadedConfig *last = backend->loaded;
    const int64_t changed_at = file_changed_at(last->config.path);
    CLEANUP(config_done) Config fresh = { 0 };
    Error error;

    if (changed_at == backend->config_changed_at)
        return;
    backend->config_changed_at = changed_at;
    backend->moved_at = ABSENT;
    if (config_load(&backend->choice, &fresh, &error) < 0) {
        fresh = directories_of(&last->config);
        set_config(backend, &fresh, last->budget, error.message);
    } else if (config_same_directories(&fresh, &last->config))
        set_config(backend, &fresh, budget_of(&fresh), NULL);
    else
        backend->moved_at = time_monotonic();
}

bool backend_has_moved(const Backend *backend) {
    return (backend->moved_at != ABSENT && time_monotonic() - backend->moved_at >= MOVE_DELAY) ||
           db_is_gone(backend->db);
}

int backend_open(Backend *backend, Config *config, Error *error) {
    backend->started_at = time_monotonic();
    backend->config_changed_at = backend->totals.generation = ABSENT;
    set_config(backend, config, budget_of(config), NULL);
    backend_refresh(backend);
    state_directory_prepare(&backend->loaded->config);
    return db_open(backend->loaded->config.state, DB_CREATE, &backend->db, error);
}

void backend_done(Backend *backend) {
    db_closep(&backend->db);
    loaded_config_release(backend->loaded);
    target_list_done(&backend->targets);
    free(backend->targets_problem);
}

const char *backend_load_targets(Backend *backend) {
    const int64_t began = time_monotonic();
    Error error;

    if (began < backend->targets_expire_at)
        return backend->targets_problem;
    target_list_done(&backend->targets);
    str_replace(&backend->targets_problem, xstrdup(backend->loaded->problem));
    if (!backend->targets_problem && target_list(&backend->loaded->config, &backend->targets, &error) < 0)
        backend->targets_problem = xstrdup(error.message);
    backend->targets_expire_at =
        began + MAX(TARGETS_FRESH, (time_monotonic() - began) * TARGETS_FRESH_FACTOR);
    return backend->targets_problem;
}

const Target *backend_target(const Backend *backend, const char *name) {
    LIST_FOREACH (target, &backend->targets)
        if (streq(target->name, name))
            return target;
    return NULL;
}

int backend_load_totals(Backend *backend) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    CLEANUP(tally_list_done) TallyList tallies = { 0 };
    HostTotals totals = { .generation = db_generation(backend->db) };

    if (totals.generation < 0)
        return (int) totals.generation;
    if (totals.generation == backend->totals.generation)
        return 0;
    int r = campaign_list_live(backend->db, &live);
    if (r == 0)
        r = tally_list(backend->db, &tallies);
    if (r == 0)
        r = campaign_count_ended(backend->db, &totals.completed, &totals.failed);
    if (r == 0)
        r = bug_count_new(backend->db, &totals.new_bugs);
    if (r == 0)
        r = queue_length(backend->db, INT32_MAX, NULL, &totals.untriaged);
    if (r < 0)
        return r;

    totals.load = budget_load(&live);
    totals.active = (int64_t) live.count - totals.load.queued;
    totals.crashes = tally_sum_crashes(&tallies, NULL);
    LIST_FOREACH (campaign, &live)
        totals.reserving += campaign->reserved;
    backend->totals = totals;
    return 0;
}
