#include <inttypes.h>
#include <string.h>

#include "base/bell.h"
#include "control/control.h"
#include "db/change.h"
#include "health/state.h"
#include "health/stop-note.h"
#include "process/child.h"
#include "state/layout.h"

#define POLL_INTERVAL (20 * MSEC)
/* A launcher needs a small part of this, even for an engine that must be killed. */
#define LAUNCHER_TIMEOUT (2 * MINUTE)
/* Longer than systemd takes between two launchers. */
#define ABSENCE_TIMEOUT (3 * SECOND)

bool control_has_launcher(const Control *control, const Campaign *campaign) {
    AUTO_FREE char *bell = layout_campaign(control->config->state, campaign->id, CAMPAIGN_BELL);
    return bell_has_listener(bell);
}

int control_end_abandoned(const Control *control, const Campaign *campaign, Error *error) {
    CLEANUP(buffer_done) Buffer said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-launch"));
    strv_add_all(&argv, "--stop", campaign->instance,
                 control->config->scope == SCOPE_SYSTEM ? "--system" : "--user");
    if (control->choice->path)
        strv_add_all(&argv, "--config", control->choice->path);
    const int status = child_capture(&argv, 10 * MINUTE, NULL, &said);
    if (status < 0)
        return error_set(error, status, "cannot run %s: %m", argv.items[0]);
    const char *text = buffer_text(&said);
    return status == 0 ? 0 : error_set(error, -EIO, "%.*s", (int) strcspn(text, "\n"), text);
}

/* Returns 1 once the request is met or withdrawn, and 0 if the campaign has no launcher. */
static int await_launcher(const Control *control, int64_t id, Request request, Campaign *campaign,
                          Error *error) {
    const int64_t began = time_monotonic();

    for (int64_t seen = began;; time_sleep(POLL_INTERVAL)) {
        const int64_t now = time_monotonic();
        const int r = campaign_get(control->db, id, campaign);
        if (r < 0)
            return error_set(error, r, "%s", db_message(control->db));
        if (campaign->request != request)
            return 1;
        if (control_has_launcher(control, campaign))
            seen = now;
        if (now - seen >= ABSENCE_TIMEOUT)
            return 0;
        if (now - began >= LAUNCHER_TIMEOUT)
            return error_set(error, -ETIMEDOUT,
                             "the launcher of campaign %" PRId64 " does not answer; the request stands", id);
    }
}

static int await_recorded_stop(const Control *control, int64_t id, Campaign *campaign, Error *error) {
    int r = await_launcher(control, id, REQUEST_STOP, campaign, error);
    AUTO_FREE char *unit =
        campaign->supervised && control->manager ? instance_unit(campaign->instance) : NULL;

    if (unit && (r == 0 || r == -ETIMEDOUT))
        (void) manager_stop(control->manager, unit, error);
    /* The unit stops right after its launcher, unless it has already taken on another campaign. */
    for (const int64_t deadline = time_monotonic() + (r > 0 ? ABSENCE_TIMEOUT : LAUNCHER_TIMEOUT);
         unit && manager_is_active(control->manager, unit) && time_monotonic() < deadline;)
        time_sleep(POLL_INTERVAL);
    if (r > 0 || (r < 0 && r != -ETIMEDOUT))
        return MIN(r, 0);

    r = control_end_abandoned(control, campaign, error);
    if (r == 0)
        r = await_launcher(control, id, REQUEST_STOP, campaign, error);
    return r != 0
               ? MIN(r, 0)
               : error_set(error, -EIO, "campaign %" PRId64 " could not be stopped; the request stands", id);
}

int control_stop_unrecorded(const Control *control, const char *instance, int64_t id, Error *error) {
    AUTO_FREE char *unit = instance_unit(instance);
    AUTO_FREE char *bell = id == ABSENT ? NULL : layout_campaign(control->config->state, id, CAMPAIGN_BELL);
    const int64_t deadline = time_monotonic() + LAUNCHER_TIMEOUT;

    /* Stopping a unit leaves a note too. The launcher of a 'fuzzctl run' has only this one to go by. */
    const int noted = stop_note_write(control->config, instance, control->actor);
    const bool has_unit = control->manager && manager_is_active(control->manager, unit);
    if (noted < 0 && !has_unit)
        return error_set(error, noted, "cannot leave a note in %s to stop %s: %m", control->config->state,
                         instance);
    if (bell)
        bell_ring(bell);
    const int r = has_unit ? manager_stop(control->manager, unit, error) : 0;
    if (r < 0)
        return r;

    while (has_unit ? manager_is_active(control->manager, unit) : bell && bell_has_listener(bell)) {
        if (time_monotonic() >= deadline)
            return error_set(error, -ETIMEDOUT, "the launcher of %s does not answer; the request stands",
                             instance);
        time_sleep(POLL_INTERVAL);
    }
    return 0;
}

int control_await_stop(const Control *control, int64_t id, Campaign *campaign, Error *error) {
    const int r = await_recorded_stop(control, id, campaign, error);
    if (r == 0 || !campaign->instance || state_check(control->config, -EBADMSG, &(Error){ "" }) == 0)
        return r;
    return control_stop_unrecorded(control, campaign->instance, id, error) ?: STOP_UNRECORDED;
}

int control_await_pause(const Control *control, int64_t id, Campaign *campaign, Error *error) {
    const int r = await_launcher(control, id, REQUEST_PAUSE, campaign, error);
    return r != 0 ? MIN(r, 0)
                  : error_set(error, -ESRCH,
                              "campaign %" PRId64 " has no launcher; it will pause when it gets one", id);
}

static int resume(const Control *control, int64_t id, Error *error) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const int r = campaign_get(control->db, id, &campaign);

    if (r < 0)
        return r;
    if (campaign.request == REQUEST_PAUSE)
        return campaign_request(control->db, id, REQUEST_NONE, NULL);
    if (campaign.state != STATE_PAUSED)
        return error_set(error, -EALREADY, "campaign %" PRId64 " of %s is %s, not paused", id,
                         campaign.target, state_names[campaign.state]);
    return campaign_move(
        control->db, id,
        &(Move){ .to = campaign.reserved ? STATE_RESTARTING : STATE_QUEUED, .actor = control->actor });
}

int control_resume(const Control *control, int64_t id, Error *error) {
    int r = db_begin(control->db, TRANSACTION_DURABLE);
    r = db_end(control->db, r < 0 ? r : resume(control, id, error));
    return r < 0 && r != -EALREADY ? error_set(error, r, "%s", db_message(control->db)) : r;
}
