/* The life of one engine. From its start on, a failure of ours ends it only if its work would be lost. */
#include <errno.h>
#include <limits.h>
#include <malloc.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/path.h"
#include "budget/budget.h"
#include "db/survey.h"
#include "digest/digest.h"
#include "process/spawn.h"
#include "runner/harvest.h"
#include "state/layout.h"
#include "target/kept.h"
#include "watch.h"

/* libFuzzer writes each line in a dozen pieces. Letting them gather spares us, and the programs after us,
 * most wake-ups. */
#define READ_INTERVAL (10 * MSEC)

enum {
    LINE_MAX_BYTES = 64 * 1024,
    /* A target that prints more in a tick could fill the pipe during such a pause, and gets none. */
    QUIET_BYTES_MAX = 256 * 1024,
    /* Each takes a call of docker, during which we do not read. */
    MIRRORS_AT_ONCE = 4,
    /* Less than this part of a core is no work: a blocked libFuzzer's timers take a 25,000th. */
    STALL_RATIO = 5000,
};

static void watch_done(Watch *watch) {
    logfile_done(&watch->log);
    splitter_done(&watch->lines);
    free(watch->progress.workers);
    transcript_done(&watch->transcript);
}

static void warn_on_failure(Watch *watch, int r) {
    const Config *config = &watch->launch->config;

    if (r == DB_REJECTED) {
        watch->result->rejected = true;
        watch->result->rejection = watch->launch->error;
    } else if (r == DB_GONE)
        watch->halt = REASON_INTERRUPTED;
    /* budgetd would send it back to the queue, if it could write. */
    else if (r < 0 && config->disk_reserve > 0 && disk_is_full(config->state))
        watch->halt = REASON_YIELDED;
    else if (r < 0 && !watch->failing)
        log_warning("%s; the engine goes on", watch->launch->error.message);
    watch->failing = r < 0;
}

static void take_line(Watch *watch, const Line *line) {
    Signs *signs = &watch->result->signs;
    const unsigned reports = signs->reports;
    const bool was_fuzzing = signs->fuzzing;

    watch->launch->run.engine->read_line(signs, line->text);
    if (!was_fuzzing)
        transcript_read_line(&watch->transcript, line);
    if (signs->fuzzing && !was_fuzzing)
        warn_about_dictionary(watch->launch, watch->result);
    if ((signs->fuzzing || signs->merged) && watch->result->reload_time == ABSENT) {
        watch->result->reload_time = time_monotonic() - watch->began;
        watch->next_tick = MIN(watch->next_tick, ending_switch_time(watch));
    }
    /* Fork mode's count of edges may start as one of features, and so says nothing. A target with counters of
     * its own has none. */
    if (signs->fuzzing || signs->merged) {
        Growth *growth = &watch->result->growth;
        growth->estimated = signs->forked || signs->edges == 0;
        growth_note(growth, time_monotonic() - watch->began,
                    growth->estimated ? edges_of_inputs(signs->inputs) : signs->edges);
    }
    if (signs->tried_crashes || signs->tried_hangs)
        warn_on_failure(watch, harvest_skipped(watch->launch->run.directory, signs->tried,
                                               signs->tried_hangs ? KIND_TIMEOUT : KIND_CRASH,
                                               &watch->launch->error));
    if (signs->reports != reports)
        watch->reported_at = watch->worked_at = time_monotonic();
    relay_line(&watch->launch->relay, line->text, line->size);
}

/* Returns whether there may be more at once. */
static bool read_output(Watch *watch) {
    Run *run = &watch->launch->run;
    char chunk[32768];
    Line line;

    const ssize_t n = run->output < 0 ? 0 : read(run->output, chunk, sizeof chunk);
    if (n == 0)
        closep(&run->output);
    if (n <= 0)
        return false;

    const char *data = chunk;
    size_t size = (size_t) n;
    watch->bytes_since_tick += size;
    if (watch->bytes_since_tick < QUIET_BYTES_MAX && size < PIPE_BUF)
        watch->next_read = time_monotonic() + READ_INTERVAL;
    logfile_write(&watch->log, data, size);
    while (splitter_next(&watch->lines, &data, &size, &line))
        take_line(watch, &line);
    return true;
}

/* The figures and findings of an engine that does not print them, or save them where it is told. */
static void read_files(Watch *watch) {
    Launch *launch = watch->launch;
    const Run *run = &launch->run;
    AUTO_FREE char *work = path_join(run->directory, CAMPAIGN_WORK);
    CLEANUP(buffer_done) Buffer lines = { 0 };
    Error ignored;

    /* The end of the attempt tries again, and says what is wrong. */
    (void) harvest_findings(run->directory, &ignored);
    if (run->engine->read_progress)
        run->engine->read_progress(&watch->progress, &run->setup, work, &lines);
    growth_note(&watch->result->growth, time_monotonic() - watch->began, watch->progress.edges);
    if (lines.size > 0)
        relay_line(&launch->relay, lines.data, lines.size - 1);
}

static int record_modules(Watch *watch) {
    Launch *launch = watch->launch;
    const Strv *loaded = &watch->transcript.loaded;

    if (!watch->transcript.tells_loaded || watch->modules_recorded == loaded->count)
        return 0;
    const int r = launch_db(launch, survey_set_loaded(launch->db, launch->campaign.id, loaded));
    if (r == 0)
        watch->modules_recorded = loaded->count;
    return r;
}

void watch_account(Watch *watch) {
    Launch *launch = watch->launch;
    const int64_t now = time_monotonic();
    CampaignUsage account = { .run_time = now - watch->counted_until,
                              .cpu_time = ABSENT,
                              .memory_used = ABSENT,
                              .unsaved_reports =
                                  watch->result->signs.outlived.count - watch->outlived_counted };
    Usage usage;

    const bool measured = launch->runner->measure(&launch->run, &usage) == 0;
    if (!measured || llabs(usage.cpu - watch->cpu_seen) > launch->target.settings.stall / STALL_RATIO) {
        watch->worked_at = now;
        watch->cpu_seen = measured ? usage.cpu : 0;
    }
    if (measured) {
        account.cpu_time = MAX(usage.cpu - watch->cpu_counted, 0);
        account.memory_used = launch->run.pid > 0 ? usage.memory : ABSENT;
    }

    int r = launch_account(launch, account);
    if (r == 0) {
        watch->counted_until = now;
        watch->cpu_counted += MAX(account.cpu_time, 0);
        watch->outlived_counted += account.unsaved_reports;
    }
    if (r == 0)
        r = record_modules(watch);
    if (r < 0)
        warn_on_failure(watch, r);
    const int refreshed = launch_refresh(launch);
    if (r == 0 || refreshed == DB_GONE)
        warn_on_failure(watch, refreshed);
}

/* Sooner than TICK where the campaign's time or its turn runs out before then. */
static int64_t tick_interval(const Launch *launch) {
    const Campaign *campaign = &launch->campaign;
    const Settings *settings = &launch->target.settings;
    int64_t interval = TICK;

    if (campaign->duration != ABSENT)
        interval = MIN(interval, campaign->duration - campaign->run_time);
    if (campaign->until != ABSENT)
        interval = MIN(interval, campaign->until - time_now());
    if (campaign->slice != ABSENT)
        interval = MIN(interval, campaign->turn_time < campaign->slice ? campaign->slice - campaign->turn_time
                                                                       : campaign->slice / 10);
    if (settings->stall > 0)
        interval = MIN(interval, MAX(settings->stall / 2, 200 * MSEC));
    return MAX(interval, 20 * MSEC);
}

/* An engine that cannot save its findings does not say so. Before the next attempt the directory is made
 * again, or the campaign waits for it. */
static void look_at_artifacts(Watch *watch) {
    AUTO_FREE char *path = path_join(watch->launch->run.directory, CAMPAIGN_ARTIFACTS);
    if (access(path, W_OK | X_OK) < 0)
        watch->halt = REASON_INTERRUPTED;
}

static void tick(Watch *watch) {
    Launch *launch = watch->launch;
    look_at_artifacts(watch);
    watch->bytes_since_tick = 0;
    read_files(watch);
    watch_account(watch);
    if (launch->campaign.slice != ABSENT && launch->campaign.turn_time >= launch->campaign.slice) {
        AUTO_FREE char *bell = path_join(launch->config.state, BUDGET_BELL);
        bell_ring(bell);
    }
    watch->next_tick =
        time_monotonic() + (watch->failing || watch->terminated ? TICK : tick_interval(launch));
    if (ending_switch_time(watch) > time_monotonic())
        watch->next_tick = MIN(watch->next_tick, ending_switch_time(watch));
}

static void notice_reload(Watch *watch) {
    AUTO_FREE char *path = path_join(watch->launch->run.directory, CAMPAIGN_RELOAD);
    if (watch->reload_asked_at == 0 && access(path, F_OK) == 0)
        watch->reload_asked_at = time_monotonic();
}

/* The engine that is about to start is to read its corpus as it is now. */
static void take_reload(const Run *run) {
    AUTO_FREE char *path = path_join(run->directory, CAMPAIGN_RELOAD);
    if (access(path, F_OK) < 0)
        return;
    harvest_start_afresh(run->directory);
    (void) unlink(path);
}

static void report_running(Watch *watch) {
    Launch *launch = watch->launch;
    const bool up = watch->result->signs.alive || time_monotonic() - watch->began >= START_TIMEOUT;

    watch->result->signs.alive |= up && launch->run.engine->opaque;
    if (up && launch->campaign.state == STATE_STARTING && !watch->failing)
        warn_on_failure(watch, launch_move(launch, &(Move){ .to = STATE_RUNNING }));
    launch_notify(launch, up, NULL);
}

/* Returns whether the engine has ended. While the runner cannot tell, it may well be running. */
static bool has_ended(Watch *watch, int *status) {
    Launch *launch = watch->launch;
    Run *run = &launch->run;

    if (run->pid > 0) {
        *status = process_poll(run->pid);
        if (*status == -EAGAIN)
            return false;
        run->pid = 0;
        /* No more than the pipe can hold, since a process that it left behind may write for ever. */
        for (int reads = 0; reads < 64 && read_output(watch);)
            reads++;
    }
    const int r = launch->runner->finish(run, *status, &watch->result->ending, &launch->error);
    if (r >= 0)
        return r > 0;
    launch_notify(launch, true, launch->error.message);
    watch->result->ending = (Ending){ .status = ABSENT };
    if (launch->signalled == REASON_NONE && launch->campaign.request != REQUEST_STOP)
        return false;
    watch->result->intent = launch_intent(launch);
    return true;
}

/* Decides whether the sanitizer's reports since the last status line count as unsaved. */
static void close_reports(const Launch *launch, Result *result) {
    Signs *signs = &result->signs;

    if (signs->outlived.pending == 0 || artifacts_newest(launch, NULL) > result->saved_before)
        return;
    if (signs->limit_reached || result->ending.status == 0)
        outlived_confirm(&signs->outlived);
    else if (signs->interrupted || result->intent != REASON_NONE)
        outlived_interrupt(&signs->outlived);
}

/* Returns whether the bell rang. */
static bool sleep_until_due(const Watch *watch) {
    const int64_t deadline = MIN(watch->next_tick, watch->kill_at);

    if (time_monotonic() < watch->next_read)
        return launch_sleep(watch->launch, -1, MIN(deadline, watch->next_read));
    return launch_sleep(watch->launch, watch->launch->run.output, deadline);
}

static void watch_engine(Watch *watch) {
    Launch *launch = watch->launch;
    Line line;

    for (int status = 0; !has_ended(watch, &status);) {
        const bool was_alive = watch->result->signs.alive;
        const bool rang = sleep_until_due(watch);
        const bool due = time_monotonic() >= watch->next_tick;

        disk_look(launch, watch->result);
        (void) read_output(watch);
        if (due)
            tick(watch);
        else if (rang)
            warn_on_failure(watch, launch_refresh(launch));
        if (due || rang || watch->result->signs.alive != was_alive) {
            report_running(watch);
            notice_reload(watch);
            artifacts_mirror(launch, MIRRORS_AT_ONCE);
        }
        if (launch->run.pid > 0)
            ending_signal_if_due(watch);
    }
    disk_look(launch, watch->result);
    if (splitter_finish(&watch->lines, &line))
        take_line(watch, &line);
    closep(&launch->run.output);
    /* It may have started and ended between two looks. */
    if (watch->result->signs.alive && launch->campaign.state == STATE_STARTING)
        report_running(watch);
    read_files(watch);
    close_reports(launch, watch->result);
    watch_account(watch);
}

/* Hashing a large program takes seconds, and so is done once for each version of the file. */
static void identify_program(Launch *launch) {
    CLEANUP(build_done) Build known = { 0 };
    Build *build = &launch->run.build;
    char sha256[SHA256_HEX_SIZE + 1];

    if (build_get_by_stamp(launch->db, build->stamp, &known) == 0)
        build->digest = TAKE(known.digest);
    else
        build->digest = digest_file(build->name, sha256) == 0 ? xasprintf("sha256:%s", sha256) : xstrdup("");
}

static int begin(Launch *launch, Result *result) {
    Run *run = &launch->run;

    if (!run->build.digest)
        identify_program(launch);
    str_replace(&run->build.revision,
                kept_revision(launch->config.state, launch->target_name, run->build.name, run->build.digest));
    const NewAttempt attempt = { .build = &run->build,
                                 .variant = launch->target.variant,
                                 .levers = launch->steering.advice.levers,
                                 .workers = run->setup.workers,
                                 .rss_limit = run->setup.rss_limit };
    int r = db_begin(launch->db, TRANSACTION_DURABLE);
    if (r == 0)
        r = attempt_begin(launch->db, launch->campaign.id, &attempt, &result->number) ?: steer_begin(launch);
    r = launch_db(launch, db_end(launch->db, r));
    if (r < 0)
        return r;

    result->crashes_before = launch->campaign.crash_count;
    result->saved_before = artifacts_newest(launch, NULL);
    launch->relay.origin.attempt = result->number;
    launch->relay.executions_before = launch->campaign.executions;
    launch->relay.variant = launch->target.variant;
    launch->relay.secondary = launch->steering.advice.secondary;
    launch->relay.is_trial = launch->steering.advice.tried > 0;
    /* The first byte also has systemd start the reader. */
    relay_mark(&launch->relay, relay_new_mark(&launch->relay, "attempt_start"));
    relay_flush(&launch->relay);
    return 0;
}

/* For an engine that counts no edges. 0 if it has no use for the corpus that we give it. */
static int64_t count_inputs(const Launch *launch) {
    if (launch->run.engine->counts_edges || !launch->runner->provides_corpus)
        return 0;
    return (int64_t) directory_count(launch->run.setup.corpus);
}

int attempt_run(Launch *launch, Result *result) {
    CLEANUP(watch_done) Watch watch = {
        .launch = launch,
        .result = result,
        .log = logfile_new(launch->config.state, launch->campaign.id, launch->config.disk_log),
        .lines = { .limit = LINE_MAX_BYTES },
        .modules_recorded = SIZE_MAX,
        .kill_at = NEVER,
    };

    result->reload_time = result->new_inputs = ABSENT;
    modules_expect(launch, &watch.transcript);
    const int r = begin(launch, result);
    if (r < 0)
        return r;
    take_reload(&launch->run);
    disk_look(launch, result);
    read_files(&watch);
    result->start_error = launch->runner->start(&launch->run, &launch->error);
    if (result->start_error < 0) {
        result->ending.status = ABSENT;
        return 0;
    }

    watch.began = watch.counted_until = watch.reported_at = watch.worked_at = time_monotonic();
    watch.next_tick = watch.began + MIN(tick_interval(launch), SECOND);
    warn_at_start(launch, result);
    warn_on_failure(&watch, launch_db(launch, campaign_set_enforced(launch->db, launch->campaign.id,
                                                                    launch->run.enforced)));
    const int64_t inputs_before = count_inputs(launch);
    /* Preparing may have taken megabytes, and we now live as long as the engine does. */
    (void) malloc_trim(0);
    watch_engine(&watch);
    result->run_time = watch.counted_until - watch.began;
    result->cpu_time = watch.cpu_counted;
    const int64_t inputs = count_inputs(launch);
    if (inputs > 0)
        result->new_inputs = MAX(inputs - inputs_before, 0);
    return 0;
}
