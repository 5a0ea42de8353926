/* When a running engine is asked to end, and by which signal. */
#include <signal.h>

#include "watch.h"

/* Between SIGTERM and SIGKILL. */
#define STOP_GRACE (10 * SECOND)
/* libFuzzer's longest job in fork mode is five minutes. */
#define JOB_TIMEOUT (6 * MINUTE)

int64_t ending_switch_time(const Watch *watch) {
    const int64_t deadline = steer_deadline(watch->launch, watch->result);
    return deadline == NEVER ? NEVER : watch->began + deadline;
}

/* For an end that has been wanted since a time. A fork worker's new inputs reach the corpus only with the
 * status line that ends its job. */
static bool can_end_since(const Watch *watch, int64_t since, int64_t now) {
    return now >= since && !watch->terminated &&
           (!watch->result->signs.forked || watch->reported_at > since || now - since >= JOB_TIMEOUT);
}

static Reason restart_reason(const Watch *watch, int64_t now) {
    const Settings *settings = &watch->launch->target.settings;
    const Signs *signs = &watch->result->signs;

    if (watch->halt != REASON_NONE)
        return watch->halt;
    /* Its time could not be counted, so it would outrun its duration and its turn. */
    if (watch->result->rejected)
        return REASON_ERROR;
    if (settings->stall > 0 && watch->counted_until - watch->worked_at >= settings->stall)
        return REASON_STALLED;
    if (can_end_since(watch, ending_switch_time(watch), now))
        return REASON_SWITCHED;
    /* An engine prints no rate while it finds nothing new. A restart makes it print its figures. */
    if (settings->report_every > 0 && watch->launch->run.engine->gentle_signal && signs->fuzzing &&
        !signs->forked && now - watch->reported_at >= settings->report_every)
        return REASON_RECYCLED;
    if (watch->reload_asked_at > 0 && signs->fuzzing && can_end_since(watch, watch->reload_asked_at, now))
        return REASON_RELOADED;
    return REASON_NONE;
}

/* Whether the engine is only asked to end between two inputs, so that a hang goes on to its timeout. */
static bool ends_gently(const Watch *watch, Reason intent, int64_t now) {
    const Run *run = &watch->launch->run;

    if (intent != REASON_SWITCHED)
        return intent == REASON_RECYCLED;
    return run->engine->gentle_signal && !watch->result->signs.forked &&
           now - ending_switch_time(watch) < 2 * run->setup.timeout + STOP_GRACE;
}

/* In fork mode a worker's figures and new inputs count only once its job has ended, which a status
 * line tells. The time that this takes is charged to the turn. */
static bool finishes_its_job(Watch *watch, int64_t now) {
    const Campaign *campaign = &watch->launch->campaign;
    const Run *run = &watch->launch->run;
    const Signs *signs = &watch->result->signs;
    /* A short turn may be over before the engine has said so itself. */
    const bool forks = signs->forked || (run->engine->forks_workers && run->setup.workers > 0);

    if (!forks || campaign->slice == ABSENT || campaign->turn_time < campaign->slice)
        return false;
    watch->yield_asked_at = watch->yield_asked_at ?: now;
    return watch->reported_at < watch->yield_asked_at &&
           now - watch->yield_asked_at < MAX(campaign->slice / 2, signs->reports > 0 ? 0 : START_TIMEOUT);
}

void ending_signal_if_due(Watch *watch) {
    Launch *launch = watch->launch;
    Result *result = watch->result;
    const int64_t now = time_monotonic();
    const Reason intent = launch_intent(launch) ?: restart_reason(watch, now);

    if (intent == REASON_YIELDED && !watch->terminated && finishes_its_job(watch, now))
        return;
    const bool gently = ends_gently(watch, intent, now);
    if (gently && result->intent == REASON_NONE)
        launch->runner->signal(&launch->run, launch->run.engine->gentle_signal);
    /* An engine that had printed nothing may have missed our signal, so it gets another. */
    const bool unheard = watch->terminated && result->signs.alive && !watch->terminated_alive;
    if (unheard || (intent != REASON_NONE && !gently && !watch->terminated)) {
        /* Measure first: a container's usage cannot be read once it has ended. */
        watch_account(watch);
        watch->kill_at = now + (result->signs.alive ? STOP_GRACE : SECOND);
        watch->terminated = true;
        watch->terminated_alive = result->signs.alive;
        launch->runner->signal(&launch->run, SIGTERM);
    }
    if (intent != REASON_NONE && (!gently || result->intent == REASON_NONE))
        result->intent = intent;
    if (now >= watch->kill_at) {
        watch->kill_at = now + SECOND;
        launch->runner->signal(&launch->run, SIGKILL);
    }
}
