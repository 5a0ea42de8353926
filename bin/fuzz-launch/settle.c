/* What follows an attempt. The reservation is given up last, when nothing of the engine is left. */
#include <inttypes.h>
#include <signal.h>

#include "base/splitter.h"
#include "base/text.h"
#include "corpus/corpus.h"
#include "health/state.h"
#include "launch.h"
#include "logfile.h"
#include "process/status.h"
#include "runner/harvest.h"
#include "state/layout.h"
#include "target/dictionary.h"

/* How long the reader gets to store an attempt's last figures before we go on without them. */
#define READER_TIMEOUT (3 * SECOND)

/* The name of the input that the attempt has saved, or NULL. The count of crashes does not grow for an input
 * that is found again, so we go by the files. Go's output does not have the name, which we give. */
static char *saved_input(const Launch *launch, const Result *result) {
    AUTO_FREE char *path =
        xasprintf("%s/" CAMPAIGN_ARTIFACTS "/%s", launch->run.directory, result->signs.artifact);
    AUTO_FREE char *newest = NULL;

    if (result->signs.artifact[0] && (result->orphan || access(path, F_OK) == 0))
        return xstrdup(result->signs.artifact);
    return !result->orphan && artifacts_newest(launch, &newest) > result->saved_before ? TAKE(newest) : NULL;
}

static char *describe_failed_start(const Launch *launch, const Result *result) {
    const char *complaint = result->signs.complaint;
    AUTO_FREE char *dictionary = launch->run.target ? dictionary_names(launch->run.target) : NULL;
    AUTO_FREE char *blame =
        xasprintf(", because of its dictionary%s%s", dictionary ? " " : "", dictionary ?: "");

    return xasprintf("%s exited with status %" PRId64 " before it began to fuzz%s: %s", launch->target_name,
                     result->ending.status, result->signs.blames_dictionary ? blame : "",
                     complaint[0] ? complaint
                                  : "it printed nothing; is it a libFuzzer program? If not, set engine:");
}

/* input is what saved_input() gave. */
static char *describe(const Launch *launch, const Result *result, Reason reason, const char *input) {
    const Signs *signs = &result->signs;
    const int64_t status = result->ending.status;

    switch (reason) {
    case REASON_FINDING:
        /* Triage may have removed a duplicate already. */
        if (input || result->orphan || launch->campaign.crash_count > result->crashes_before)
            return xstrdup(input);
        return xstrdup("the engine reported a failure, but left no input; see its log");
    case REASON_COMPLETED:
        return xstrdup("the engine reached its own limit of runs or time");
    case REASON_OOM_KILLED:
        return xasprintf("the kernel killed it for want of memory; its limit is %s",
                         format_size(launch->campaign.memory).text);
    case REASON_EARLY_EXIT:
        return xstrdup("the engine exited with status 0 before its limit");
    case REASON_STALLED:
        return xasprintf("it used no CPU for %s", format_span(launch->target.settings.stall).text);
    case REASON_START_FAILED:
        return describe_failed_start(launch, result);
    case REASON_ERROR:
        if (result->rejected)
            return xstrdup(result->rejection.message);
        if (status == EXIT_SIGNAL + SIGKILL && launch->runner->may_miss_oom_kill)
            return xasprintf("killed by signal 9, perhaps at its memory limit of %s",
                             format_size(launch->campaign.memory).text);
        if (status > EXIT_SIGNAL && status < EXIT_SIGNAL + NSIG)
            return xasprintf("killed by signal %" PRId64, status - EXIT_SIGNAL);
        return xasprintf("exit status %" PRId64 "%s%s", status, signs->has_error ? ": " : "",
                         signs->has_error ? signs->complaint : "");
    default:
        return NULL;
    }
}

static void hand_over_output(Launch *launch, const Result *result, Reason reason) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };
    const int64_t deadline = time_monotonic() + READER_TIMEOUT;
    json_t *mark = relay_new_mark(&launch->relay, "attempt_end");

    json_put_count(mark, "exit_status", result->ending.status);
    json_put_text(mark, "reason", reason_names[reason]);
    relay_mark(&launch->relay, mark);
    relay_flush(&launch->relay);
    while (launch->relay.is_pipe && !launch->relay.broken && time_monotonic() < deadline &&
           attempt_get_last(launch->db, launch->campaign.id, &attempt) == 0 && !attempt.logged)
        (void) launch_sleep(launch, -1, deadline);
}

static int take_step(Launch *launch, Reason reason, const char *detail, const Step *step) {
    const Campaign *campaign = &launch->campaign;
    Move move = {
        .to = step->next, .reason = step->reason, .detail = detail, .actor = launch_actor(launch, reason)
    };

    /* It was resumed while its engine was ending. */
    if (move.to == STATE_PAUSED && campaign->request != REQUEST_PAUSE)
        move = (Move){ .to = STATE_RESTARTING, .reason = REASON_INTERRUPTED };
    if (step->crashed) {
        AUTO_FREE char *last =
            detail ? xasprintf("%s: %s", reason_names[reason], detail) : xstrdup(reason_names[reason]);
        const int r = launch_move(launch, &(Move){ STATE_CRASHED, reason, last, NULL, step->spends_retry });
        move.detail = last;
        return r < 0 || move.to == STATE_RESTARTING ? r : launch_move(launch, &move);
    }
    /* A shutdown or a restart leaves one that waits where it is. */
    const bool waits = campaign->state == STATE_PAUSED || campaign->state == STATE_QUEUED;
    if (campaign->state == move.to || (waits && (move.to == STATE_QUEUED || move.to == STATE_RESTARTING)))
        return 0;
    return launch_move(launch, &move);
}

/* The attempt's end and the campaign's move are one transaction, so that no retry counts twice. */
static int conclude(Launch *launch, const Result *result, Reason reason, const char *detail, bool recurs,
                    bool disk_was_full, Step *ret_step) {
    const Campaign *campaign = &launch->campaign;

    int r = launch_db(launch, db_begin(launch->db, TRANSACTION_DURABLE));
    if (r == 0)
        r = launch_refresh(launch);
    if (r == 0 && result)
        r = launch_db(launch, attempt_end(launch->db, campaign->id, result->number,
                                          &(AttemptEnd){ time_now(), result->ending.status, reason, detail,
                                                         disk_was_full }));
    const bool avoidable = result && steer_can_avoid(launch, result, reason, recurs);
    const char *problem = detail ?: reason_names[reason];
    if (r == 0 && result)
        r = steer_end(launch, result, reason, avoidable ? problem : NULL);
    *ret_step = outcome_decide(&(Outcome){ .reason = reason,
                                           .keep_going = campaign->keep_going,
                                           .recurs = recurs,
                                           .avoidable = avoidable,
                                           .ends_turn = launch->steering.ends_turns,
                                           .retries_left = campaign->retries - campaign->retry_count,
                                           .retries_spent = campaign->retry_count });
    if (r == 0 && !state_is_final(campaign->state))
        r = take_step(launch, reason, detail, ret_step);
    return launch_db(launch, db_end(launch->db, r));
}

int settle_idle(Launch *launch, Reason reason, const char *detail) {
    Step step;
    return conclude(launch, NULL, reason, detail, false, false, &step);
}

/* Waits before the next attempt. That counts towards the campaign's turn. Any request ends it. */
static int back_off(Launch *launch, int64_t delay) {
    const int64_t deadline = time_monotonic() + delay;
    int r = 0;

    while (r == 0 && launch_intent(launch) == REASON_NONE && time_monotonic() < deadline) {
        launch_notify(launch, true, NULL);
        (void) launch_sleep(launch, -1, MIN(deadline, time_monotonic() + TICK));
        r = launch_account(launch, (CampaignUsage){ .cpu_time = ABSENT, .memory_used = ABSENT })
                ?: launch_refresh(launch);
    }
    return r < 0 ? r : settle_idle(launch, launch_intent(launch), NULL);
}

/* An engine whose lines we do not know never says that it has got through its corpus. */
static bool has_failed_on_its_corpus(const Launch *launch, const Result *result, const char *input) {
    return !result->signs.fuzzing &&
           (result->signs.artifact[0] || (input && artifacts_is_in_corpus(launch, input)));
}

/* Whether we have ended the attempt, and another is to follow. */
static bool was_ended_to_go_on(const Launch *launch, const Result *result, Reason reason) {
    const Reason intent = launch_intent(launch);
    return reason == result->intent && (intent == REASON_NONE || intent == REASON_YIELDED);
}

int settle_attempt(Launch *launch, const Result *result) {
    const Error start_error = launch->error;
    Error error;
    Step step;

    /* Nothing of the engine may stay, whatever becomes of the database. Only a container that
     * still has artifacts to pass on waits for the next launcher. */
    int r = artifacts_sweep(launch);
    if (r == 0)
        artifacts_mirror(launch, ABSENT);
    const bool is_left =
        (r == 0 || r == DB_GONE || !launch->run.mirror) && launch->runner->clean(&launch->run, &error) < 0;
    if (is_left)
        log_warning("%s", error.message);
    if (r < 0)
        return r;

    AUTO_FREE char *input = saved_input(launch, result);
    const bool saved = input || launch->campaign.crash_count > result->crashes_before;
    Reason reason = outcome_classify(result->intent, &result->ending, &result->signs, saved);
    AUTO_FREE char *detail = describe(launch, result, reason, input);
    if (result->start_error < 0) {
        reason = result->start_error == -EAGAIN || result->start_error == -ETIMEDOUT ? REASON_INTERRUPTED
                                                                                     : REASON_START_FAILED;
        str_replace(&detail, xstrdup(start_error.message));
    }
    const bool has_failed =
        reason == REASON_ERROR || reason == REASON_EARLY_EXIT || reason == REASON_START_FAILED;
    bool disk_was_full = has_failed && disk_excuse(launch, result, &detail);
    /* No engine can start or save while the state is closed. */
    if (disk_was_full || (has_failed && state_check_access(&launch->config, &(Error){ "" }) < 0))
        reason = REASON_INTERRUPTED;
    if (is_left && reason == REASON_STOPPED)
        str_replace(&detail, xasprintf("not all is cleared up yet: %s", error.message));
    /* It has fuzzed before, so this may be a build that is only half written. */
    if (reason == REASON_START_FAILED && launch->campaign.executions > 0 && !result->signs.misconfigured)
        reason = REASON_ERROR;
    if (reason == REASON_START_FAILED && result->signs.no_good_input &&
        corpus_add_minimal(launch->run.setup.corpus, &error) > 0) {
        harvest_start_afresh(launch->run.directory);
        reason = REASON_RECYCLED;
        str_replace(&detail, xstrdup("every input of the corpus fails, so a minimal one was added"));
        log_warning("%s: %s", launch->target_name, detail);
    }
    bool recurs = reason == REASON_FINDING && has_failed_on_its_corpus(launch, result, input);
    if (recurs && launch->campaign.keep_going) {
        const bool set_aside = input && artifacts_set_aside(launch, input);
        disk_was_full = !set_aside && disk_excuse(launch, result, &detail);
        recurs = !set_aside && !disk_was_full;
    }

    const Checked checked = check_corpus(launch, result, reason);
    if (checked.failures > 0 && !launch->campaign.keep_going && was_ended_to_go_on(launch, result, reason)) {
        reason = REASON_FINDING;
        str_replace(&detail, xstrdup("a new input of the corpus fails under a sanitizer"));
    }

    Result with_check = *result;
    with_check.cpu_time += checked.cpu_time;
    hand_over_output(launch, result, reason);
    r = conclude(launch, &with_check, reason, detail, recurs, disk_was_full, &step);
    if (r < 0)
        return r;
    if (step.crashed && step.next != STATE_FAILED)
        log_info("attempt %" PRId64 " of %s has ended: %s%s%s", result->number, launch->target_name,
                 reason_names[reason], detail ? ": " : "", detail ?: "");

    /* Whatever keeps interrupting an engine of ours must not make a tight loop. */
    if (reason == REASON_INTERRUPTED && result->intent == REASON_NONE && !result->orphan)
        step.delay = BACKOFF_FIRST;
    const bool goes_on =
        launch->campaign.state == STATE_CRASHED || launch->campaign.state == STATE_RESTARTING;
    return goes_on ? back_off(launch, step.delay) : 0;
}

static void read_orphan_output(Launch *launch, const Buffer *output, Signs *signs) {
    CLEANUP(logfile_done) LogFile log =
        logfile_new(launch->config.state, launch->campaign.id, launch->config.disk_log);
    CLEANUP(splitter_done) Splitter lines = { .limit = 4096 };
    const char *data = buffer_text(output);
    size_t size = output->size;

    logfile_write(&log, data, size);
    for (Line line; splitter_next(&lines, &data, &size, &line);)
        launch->run.engine->read_line(signs, line.text);
}

int settle_orphan(Launch *launch) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };
    CLEANUP(buffer_done) Buffer output = { 0 };
    const Campaign *campaign = &launch->campaign;

    int r = attempt_get_last(launch->db, campaign->id, &attempt);
    if (r < 0 && r != -ENOENT)
        return launch_db(launch, r);
    /* Only a repair leaves a campaign running with no attempt under way. */
    if (r == -ENOENT || attempt.ended_at != ABSENT)
        return campaign->state == STATE_CRASHED || campaign->state == STATE_RUNNING
                   ? settle_idle(launch, REASON_NONE, NULL)
                   : 0;

    Result result = { .number = attempt.number, .crashes_before = INT64_MAX, .orphan = true };
    disk_look(launch, &result);
    /* Its container may be running, so it keeps its reservation until we know. */
    while (launch->runner->recover(&launch->run, &result.ending, &output, &launch->error) == -EAGAIN &&
           launch_intent(launch) != REASON_STOPPED && launch->signalled == REASON_NONE) {
        launch_notify(launch, true, launch->error.message);
        (void) launch_sleep(launch, -1, time_monotonic() + TICK);
        (void) launch_refresh(launch);
    }
    result.signs.alive = campaign->state == STATE_RUNNING;
    read_orphan_output(launch, &output, &result.signs);
    /* The dead launcher may have been ending it for a request that still stands. */
    if (result.ending.status == EXIT_SIGNAL + SIGKILL && !result.ending.oom_killed)
        result.ending.cut_off = true;

    launch->relay.origin.attempt = attempt.number;
    launch->relay.executions_before = ABSENT;
    /* It may have died in the middle of a line. */
    relay_end_line(&launch->relay);
    return settle_attempt(launch, &result);
}
