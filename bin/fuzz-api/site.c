#include "site.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/bug.h"
#include "db/tally.h"
#include "host/home.h"
#include "state/layout.h"

#define TARGETS_FRESH (2 * SECOND)
/* A file that is being written may be empty for a moment, which names the default directories. */
#define MOVE_PATIENCE SECOND

enum {
    /* Listing a folder of fuzzers reads them all, and may take a twentieth of our time at most. */
    TARGETS_FRESH_FACTOR = 20
};

Edition *edition_hold(Edition *edition) {
    edition->holders++;
    return edition;
}

void edition_release(Edition *edition) {
    if (!edition || --edition->holders > 0)
        return;
    config_done(&edition->config);
    free(edition->problem);
    free(edition);
}

/* Takes over config. */
static void publish(Site *site, Config *config, Resources budget, const char *problem) {
    Edition *edition = xcalloc(1, sizeof *edition);
    *edition = (Edition){ 1, &site->choice, *config, budget, xstrdup(problem) };
    *config = (Config){ 0 };
    edition_release(site->edition);
    site->edition = edition;
    site->targets_expire_at = 0;
}

/* Enough to read, stop, pause and resume campaigns. */
static Config directories_of(const Config *config) {
    return (Config){ .scope = config->scope,
                     .path = xstrdup(config->path),
                     .state = xstrdup(config->state),
                     .textfile = xstrdup(config->textfile),
                     .disk_reserve = config->disk_reserve };
}

void site_refresh(Site *site) {
    const Edition *last = site->edition;
    const int64_t changed_at = file_changed_at(last->config.path);
    CLEANUP(config_done) Config fresh = { 0 };
    Error error;

    if (changed_at == site->config_changed_at)
        return;
    site->config_changed_at = changed_at;
    site->moved_at = ABSENT;
    if (config_load(&site->choice, &fresh, &error) < 0) {
        fresh = directories_of(&last->config);
        publish(site, &fresh, last->budget, error.message);
    } else if (config_same_directories(&fresh, &last->config))
        publish(site, &fresh, budget_of(&fresh), NULL);
    else
        site->moved_at = time_monotonic();
}

static ino_t database_inode(const Site *site) {
    AUTO_FREE char *path = path_join(site->edition->config.state, DATABASE_FILE);
    struct stat st;
    return stat(path, &st) < 0 ? 0 : st.st_ino;
}

bool site_has_moved(const Site *site) {
    return (site->moved_at != ABSENT && time_monotonic() - site->moved_at >= MOVE_PATIENCE) ||
           database_inode(site) != site->database;
}

int site_open(Site *site, Config *config, Error *error) {
    site->started_at = time_monotonic();
    site->config_changed_at = site->totals.generation = ABSENT;
    publish(site, config, budget_of(config), NULL);
    site_refresh(site);
    state_directory_prepare(&site->edition->config);
    const int r = db_open(site->edition->config.state, DB_CREATE, &site->db, error);
    site->database = database_inode(site);
    return r;
}

void site_done(Site *site) {
    db_closep(&site->db);
    edition_release(site->edition);
    target_list_done(&site->targets);
    free(site->targets_problem);
}

const char *site_load_targets(Site *site) {
    const int64_t began = time_monotonic();
    Error error;

    if (began < site->targets_expire_at)
        return site->targets_problem;
    target_list_done(&site->targets);
    str_replace(&site->targets_problem, xstrdup(site->edition->problem));
    if (!site->targets_problem && target_list(&site->edition->config, &site->targets, &error) < 0)
        site->targets_problem = xstrdup(error.message);
    site->targets_expire_at = began + MAX(TARGETS_FRESH, (time_monotonic() - began) * TARGETS_FRESH_FACTOR);
    return site->targets_problem;
}

const Target *site_target(const Site *site, const char *name) {
    LIST_FOREACH (target, &site->targets)
        if (streq(target->name, name))
            return target;
    return NULL;
}

int site_load_totals(Site *site) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    CLEANUP(tally_list_done) TallyList tallies = { 0 };
    Totals totals = { .generation = db_generation(site->db) };

    if (totals.generation < 0)
        return (int) totals.generation;
    if (totals.generation == site->totals.generation)
        return 0;
    const int r = campaign_list_live(site->db, &live) ?: tally_list(site->db, &tallies) ?:
        campaign_count_ended(site->db, &totals.completed, &totals.failed) ?: bug_count_new(site->db, &totals.new_bugs);
    if (r < 0)
        return r;

    totals.load = budget_load(&live);
    totals.active = (int64_t) live.count - totals.load.queued;
    totals.crashes = tally_sum_crashes(&tallies, NULL);
    LIST_FOREACH (campaign, &live)
        totals.reserving += campaign->reserved;
    site->totals = totals;
    return 0;
}
