/* What is wrong with the host ends no campaign. The launcher says why it waits, and once the cause is gone it
 * exits for the next one to go on. */
#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "base/text.h"
#include "config/recall.h"
#include "health/state.h"
#include "health/stop-note.h"
#include "launch.h"

/* Sleeps for a tick, and returns whether we are to go on waiting. */
static bool wait_a_tick(Launch *launch) {
    if (launch->signalled != REASON_NONE)
        return false;
    launch_notify(launch, true, launch->error.message);
    (void) sd_notifyf(false, "ERRNO=%d", EAGAIN);
    (void) launch_sleep(launch, -1, time_monotonic() + TICK);
    return launch->signalled == REASON_NONE;
}

/* systemd ends a dead launcher's processes, but not its container, which would run on unwatched while we
 * wait. */
static void kill_orphan(const Launch *launch, const Config *config, const Runner *runner) {
    Error error;

    if (runner->kill_orphan && launch_is_restart(launch) &&
        runner->kill_orphan(config, launch->instance, &error) < 0)
        log_warning("cannot end what the last launcher has left: %s", error.message);
}

static void kill_orphan_of_campaign(const Launch *launch) {
    CLEANUP(config_done) Config recalled = { 0 };
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    AUTO_DB Db *db = NULL;
    Error ignored;

    if (config_load_or_recall(&launch->choice, &recalled, &ignored) >= 0 &&
        db_open(recalled.state, DB_READ, &db, &ignored) == 0 &&
        campaign_get_by_instance(db, launch->instance, &campaign) == 0)
        kill_orphan(launch, &recalled, runner_find(campaign.runner));
}

/* One slip in the file must not fail every campaign at its next attempt, so they wait for it to be mended. */
int outlast_config(Launch *launch) {
    log_warning("%s; waiting", launch->error.message);
    kill_orphan_of_campaign(launch);
    while (wait_a_tick(launch) && config_load(&launch->choice, &launch->config, &launch->error) < 0)
        continue;
    return launch->signalled == REASON_STOPPED ? EXIT_SUCCESS : EXIT_AGAIN;
}

void outlast_note_stop(Launch *launch) {
    const int r = stop_note_write(&launch->config, launch->instance, launch_actor(launch, REASON_STOPPED));
    if (r < 0)
        log_warning("cannot leave a note of the stop: %s; the campaign may start again", strerror(-r));
}

/* Returns 1 if it has had to make the campaign again. */
static int create_if_lost(Launch *launch, int64_t *ret_id) {
    const Campaign *old = &launch->campaign;
    CLEANUP(settings_done) Settings overrides = campaign_overrides(old);
    CLEANUP(campaign_done) Campaign known = { 0 };

    int r = campaign_get_by_instance(launch->db, old->instance, &known);
    if (r == 0 ? known.created_at >= old->created_at || !state_is_final(known.state) : r != -ENOENT)
        return r;
    if (old->duration != ABSENT)
        overrides.duration = MAX(old->duration - old->run_time, SECOND);
    if (old->slice != ABSENT && launch->config.budget_policy == POLICY_EQUAL)
        overrides.slice = old->slice;

    const NewCampaign wanted = { .target = old->target,
                                 .instance = old->instance,
                                 .runner = old->runner,
                                 .supervised = true,
                                 .overrides = &overrides,
                                 .settings = launch->target.name ? &launch->target.settings : &overrides,
                                 .until = old->until,
                                 .actor = old->started_by };
    r = campaign_create(launch->db, &wanted, ret_id);
    if (r == 0 && (old->state == STATE_PAUSED || old->request == REQUEST_PAUSE))
        r = campaign_request(launch->db, *ret_id, REQUEST_PAUSE, old->requested_by);
    return r ?: 1;
}

/* Nobody has stopped our unit, so its campaign is still wanted. If the database that is there now does not
 * know it, we make one like it, with the time that was left. */
static int carry_over(Launch *launch) {
    const Campaign *old = &launch->campaign;
    int64_t id = ABSENT;

    if (!launch->supervised || old->id <= 0 || state_is_final(old->state) || !db_is_gone(launch->db))
        return 0;
    /* Our marks name a campaign whose id may be another's by now. */
    launch->relay.broken = true;
    (void) launch_find_target(launch);
    config_remember(&launch->config);

    AUTO_DB Db *lost = launch->db;
    int r = db_open(launch->config.state, DB_CREATE, &launch->db, &launch->error);
    if (r == 0)
        r = launch_db(launch, db_end(launch->db, db_begin(launch->db, TRANSACTION_DURABLE)
                                                     ?: create_if_lost(launch, &id)));
    if (r > 0)
        log_warning("the database no longer knows campaign %" PRId64 "; it goes on as campaign %" PRId64,
                    old->id, id);
    /* After a failure the next try must still see that ours is gone. */
    if (r < 0 && launch->db != lost)
        db_close(launch->db);
    if (r < 0)
        launch->db = TAKE(lost);
    return MIN(r, 0);
}

static void kill_orphan_of_target(const Launch *launch) {
    CLEANUP(target_done) Target target = { 0 };

    if (target_find(&launch->config, launch->target_name, &target, &(Error){ "" }) == 0)
        kill_orphan(launch, &launch->config, runner_of(&target));
}

int outlast_state(Launch *launch, int cause) {
    log_warning("%s; trying again", launch->error.message);
    kill_orphan_of_target(launch);
    /* A campaign whose bell has no listener is known to have no engine. */
    closep(&launch->bell);
    closep(&launch->lock);

    for (bool is_over = false; !is_over && wait_a_tick(launch);) {
        launch_read_stop_note(launch);
        is_over = launch->signalled != REASON_NONE || launch_has_new_config(launch) ||
                  (state_check(&launch->config, cause, &launch->error) == 0 && carry_over(launch) == 0);
    }
    if (launch_intent(launch) != REASON_STOPPED)
        return EXIT_AGAIN;
    outlast_note_stop(launch);
    return EXIT_SUCCESS;
}
