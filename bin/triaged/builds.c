/* Noticing that a target has been rebuilt. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/resolve.h"
#include "db/build.h"
#include "runner/runner.h"
#include "triaged.h"

/* Asking Docker costs far more than a stat(). An attempt on a new build is noticed at once anyway. */
#define QUICK_INTERVAL (5 * SECOND)
#define SLOW_INTERVAL (2 * MINUTE)

#define OWN_TRIAGE (3 * MINUTE) /* for which fuzzctl run goes on triaging */

/* The campaigns of a configured target share its build. */
static char *word_for(Db *db, const char *target, int64_t campaign_id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const bool has_own =
        campaign_id != ABSENT && campaign_get(db, campaign_id, &campaign) == 0 && campaign.command;
    return has_own ? xasprintf("%" PRId64, campaign_id) : xstrdup(target);
}

static void look(const Daemon *daemon, Sighting *sighting) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    Error ignored;

    str_replace(&sighting->stamp, NULL);
    const int r = campaign_resolve(&daemon->config, daemon->db, sighting->word, &campaign, &target, &ignored);
    /* A fuzzer that was run by its path is in no configuration, and is gone when that no longer leads to it.
     */
    sighting->removed = r == -ENOENT || (r < 0 && campaign.command);
    if (r == 0)
        (void) runner_of(&target)->identify(&daemon->config, &target, &sighting->stamp, &ignored);
    sighting->stale_at =
        time_monotonic() + (runner_of(&target)->identify_is_slow ? SLOW_INTERVAL : QUICK_INTERVAL);
}

static const Sighting *sighting_of(Triage *triage, const char *target, int64_t campaign_id, bool fresh) {
    AUTO_FREE char *word = word_for(triage->daemon.db, target, campaign_id);
    int64_t last_build_id = triage->last_build_id;
    Sighting *found = NULL;

    (void) build_last_id(triage->daemon.db, &last_build_id);
    LIST_FOREACH (sighting, &triage->sightings) {
        if (last_build_id != triage->last_build_id)
            sighting->stale_at = 0;
        if (streq(sighting->word, word))
            found = sighting;
    }
    triage->last_build_id = last_build_id;

    if (!found) {
        triage->sightings.items =
            xreallocarray(triage->sightings.items, triage->sightings.count + 1, sizeof *found);
        found = &triage->sightings.items[triage->sightings.count++];
        *found = (Sighting){ .word = TAKE(word) };
    }
    if (fresh || time_monotonic() >= found->stale_at)
        look(&triage->daemon, found);
    return found;
}

const char *build_stamp(Triage *triage, const char *target, int64_t campaign_id, bool fresh) {
    return sighting_of(triage, target, campaign_id, fresh)->stamp;
}

bool build_is(Triage *triage, const char *target, int64_t campaign_id, const char *stamp) {
    return streq(build_stamp(triage, target, campaign_id, false) ?: "?", stamp) ||
           streq(build_stamp(triage, target, campaign_id, true) ?: "?", stamp);
}

bool build_is_removed(Triage *triage, const char *target, int64_t campaign_id) {
    return sighting_of(triage, target, campaign_id, false)->removed;
}

bool build_is_foreign(Triage *triage, const char *target, int64_t campaign_id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    return build_is_removed(triage, target, campaign_id) && campaign_id != ABSENT &&
           campaign_get(triage->daemon.db, campaign_id, &campaign) == 0 && !campaign.command &&
           (campaign.ended_at == ABSENT || time_now() - campaign.ended_at <= OWN_TRIAGE);
}

void builds_done(Triage *triage) {
    LIST_FOREACH (sighting, &triage->sightings) {
        free(sighting->word);
        free(sighting->stamp);
    }
    free(triage->sightings.items);
}
