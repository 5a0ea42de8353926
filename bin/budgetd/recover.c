#include <inttypes.h>

#include "base/text.h"
#include "budgetd.h"
#include "control/control.h"
#include "db/change.h"
#include "health/state.h"
#include "health/stop-note.h"
#include "state/layout.h"

enum {
    /* Launchers in a row that have died before they could change anything. */
    DEATHS_MAX = 20
};

static void start_unit(Manager *manager, const Campaign *campaign, const char *unit) {
    Error error;

    if (manager_is_shutting_down(manager) || manager_is_active(manager, unit) ||
        manager_has_job(manager, unit))
        return;
    const int r = manager_start(manager, unit, &error);
    if (r == 0)
        log_info("campaign %" PRId64 " is live but had no unit; started %s", campaign->id, unit);
    else if (r != -EBUSY)
        log_warning("%s", error.message);
}

static void end_campaign(const Control *control, const Campaign *campaign) {
    Error error;
    if (state_check(control->config, 0, &error) == 0 && control_end_abandoned(control, campaign, &error) < 0)
        log_warning("%s", error.message);
}

/* systemd would try for ever, and the campaign would keep its cores. */
static void give_up(const Control *control, const Campaign *campaign, const char *unit) {
    AUTO_FREE char *detail =
        xasprintf("its launcher is killed at every start, perhaps at its memory limit of %s",
                  format_size(campaign->memory).text);
    const Move move = { .to = STATE_FAILED, .reason = REASON_START_FAILED, .detail = detail };
    Error error;

    if (campaign_move(control->db, campaign->id, &move) == 0 &&
        manager_stop(control->manager, unit, &error) < 0)
        log_warning("%s", error.message);
}

/* before is how the last call found the campaign, or NULL. Returns how this one does. */
static Absence recover_unit(const Control *control, const Campaign *campaign, const Absence *before,
                            bool at_once) {
    AUTO_FREE char *unit = instance_unit(campaign->instance);
    /* A launcher that waits for its cause to go has no bell either, but is not restarted meanwhile. */
    AUTO_FREE char *failure = manager_get_failure(control->manager, unit);
    const unsigned restarts = manager_count_restarts(control->manager, unit);
    const bool goes_on = before && before->changed_at == campaign->changed_at && before->restarts <= restarts;

    if (goes_on && failure && restarts - before->restarts >= DEATHS_MAX)
        give_up(control, campaign, unit);
    else if (before || at_once)
        start_unit(control->manager, campaign, unit);
    return goes_on ? *before : (Absence){ campaign->id, campaign->changed_at, restarts };
}

static const Absence *find_absence(const AbsenceList *list, int64_t id) {
    LIST_FOREACH (absence, list)
        if (absence->id == id)
            return absence;
    return NULL;
}

int recover_campaigns(Budgetd *budgetd, bool at_once) {
    Control control = { .choice = &budgetd->daemon.choice,
                        .config = &budgetd->daemon.config,
                        .db = budgetd->daemon.db };
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    Error ignored;

    const int r = campaign_list_live(control.db, &live);
    AbsenceList absences = { .items = xcalloc(live.count + 1, sizeof(Absence)) };
    LIST_FOREACH (campaign, &live) {
        if (control_has_launcher(&control, campaign))
            continue;
        if (!campaign->supervised || stop_note_exists(control.config, campaign->instance))
            end_campaign(&control, campaign);
        else if (control.manager || manager_open(control.config->scope, &control.manager, &ignored) == 0)
            absences.items[absences.count++] =
                recover_unit(&control, campaign, find_absence(&budgetd->absences, campaign->id), at_once);
    }
    manager_closep(&control.manager);
    free(budgetd->absences.items);
    budgetd->absences = absences;
    return r;
}
