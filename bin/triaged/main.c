/* triaged(8): from recorded artifacts to bugs. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "budget/budget.h"
#include "campaign/layout.h"
#include "triaged.h"

#define IDLE_INTERVAL (500 * MSEC)
#define REVIEW_INTERVAL (2 * SECOND)

enum {
    /* With no campaign left, we stay for a crash that has been put off no more often than this. */
    PATIENT_TRIES = 3,
    REMOVALS_AT_ONCE = 100,
    HELPER_TASKS = 4096,
};

typedef enum Mode {
    MODE_SERVE,
    MODE_ONCE,
    MODE_LIMITS,
} Mode;

static const char help[] =
    "Usage: triaged [OPTION]...\n"
    "Replay recorded artifacts, group them into bugs, and minimise each.\n"
    "\n"
    "      --once           do all that can be done now, and exit\n"
    "      --limits         only print the millicores, bytes and tasks of the helpers\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static void triage_done(Triage *triage) {
    builds_done(triage);
    free(triage->last_problem);
    strv_done(&triage->put_off);
    strv_done(&triage->strangers);
    staging_done(&triage->staging);
    daemon_done(&triage->daemon);
}

static int options_parse(int argc, char **argv, Triage *triage, Mode *mode) {
    static const struct option table[] = {
        { "once", no_argument, NULL, OPTION_FIRST + MODE_ONCE },
        { "limits", no_argument, NULL, OPTION_FIRST + MODE_LIMITS },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option >= OPTION_FIRST)
            *mode = (Mode) (option - OPTION_FIRST);
        else if (!cli_config_option(option, &triage->daemon.choice))
            return cli_standard_option(option, help);
    return optind < argc ? cli_usage("unexpected argument '%s'", argv[optind]) : CLI_CONTINUE;
}

static int remove_surplus(const Triage *triage) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    Db *db = triage->daemon.db;

    int r = crash_list_surplus(db, REMOVALS_AT_ONCE, &crashes);
    if (r < 0 || crashes.count == 0)
        return r;
    r = db_begin(db, TRANSACTION_LIGHT);
    LIST_FOREACH (crash, &crashes)
        if (r == 0 && (unlink(crash->path) == 0 || errno == ENOENT))
            r = crash_set_removed(db, crash->id);
    return db_end(db, r);
}

/* Returns whether it found an example that was due a new replay or its minimising. */
static int review(Triage *triage) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };

    if (time_monotonic() >= triage->put_off_until)
        strv_done(&triage->put_off);
    const int r = remove_surplus(triage) ?: example_list_brief(triage->daemon.db, &examples);
    LIST_FOREACH (example, &examples) {
        AUTO_FREE char *id = xasprintf("%" PRId64, example->id);
        const char *stamp = strv_contains(&triage->put_off, id)
                                ? NULL
                                : build_stamp(triage, example->target, example->campaign_id, false);
        if (stamp && !streq(stamp, example->stamp))
            return job_recheck(triage, example->id) ?: true;
        if (stamp && !example->minimised && !example->passes &&
            !streq(example->kind, kind_name(KIND_TIMEOUT)))
            return job_minimise(triage, example->id) ?: true;
    }
    return r;
}

/* Returns whether it did anything. Reviews and duplicates take turns, so that neither starves. */
static int work(Triage *triage, bool thorough) {
    int64_t crash_id = ABSENT;

    if (time_monotonic() >= triage->strangers_until)
        strv_done(&triage->strangers);
    const int urgency =
        examples_rebucket(triage) ?: queue_next(triage->daemon.db, &triage->strangers, &crash_id);
    if (urgency < 0)
        return urgency;

    const bool idle = urgency == URGENCY_NONE;
    if (urgency >= URGENCY_MORE && (time_monotonic() >= triage->next_review || (idle && thorough))) {
        const int r = review(triage);
        triage->next_review = time_monotonic() + (r > 0 && idle ? 0 : REVIEW_INTERVAL);
        if (r != 0 || triage->daemon.stopping)
            return r;
    }
    return idle ? false : job_triage(triage, crash_id, (Urgency) urgency) ?: true;
}

/* Several of us may run, as under fuzzctl run beside the unit. They take turns. */
static int work_locked(Triage *triage, bool thorough) {
    AUTO_FREE char *path = path_join(triage->daemon.config.state, STAGING);
    AUTO_CLOSE int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0)
        return -EALREADY;
    return work(triage, thorough);
}

static int serve(Triage *triage, bool once) {
    Daemon *daemon = &triage->daemon;
    const int64_t helpers = budget_helpers(&daemon->config);
    int64_t waiting = 0;
    bool failing = false;

    while (!daemon->stopping) {
        (void) cli_daemon_reload(daemon);
        /* A new process has the slice's limit set again. */
        if (!once && (daemon->moved || budget_helpers(&daemon->config) != helpers))
            return EXIT_AGAIN;

        const bool last = once || !daemon_sees_campaigns(daemon);
        const int r = once || helpers > 0 ? work_locked(triage, last) : 0;
        cli_daemon_tolerate(daemon, r == -EALREADY ? 0 : r, &failing);
        if (failing && once)
            return EXIT_FAILURE;
        if (r == 0 && last &&
            (once || helpers == 0 ||
             (queue_length(daemon->db, PATIENT_TRIES, NULL, &waiting) == 0 && waiting == 0)))
            break;
        daemon_sleep(daemon, -1, time_monotonic() + (r > 0 ? 0 : r == -EALREADY ? 20 * MSEC : IDLE_INTERVAL));
    }
    if (once && queue_length(daemon->db, INT32_MAX, &triage->strangers, &waiting) == 0 && waiting > 0)
        return cli_fail(EXIT_FAILURE, "%" PRId64 " artifacts are not triaged yet; 'fuzzctl crashes' says why",
                        waiting);
    return EXIT_SUCCESS;
}

static int print_limits(Daemon *daemon) {
    const int status = cli_config_load(&daemon->choice, &daemon->config);
    if (status == EXIT_SUCCESS && budget_helpers(&daemon->config) > 0)
        (void) printf("%" PRId64 " %" PRId64 " %d\n", budget_helpers(&daemon->config),
                      budget_of(&daemon->config).memory, HELPER_TASKS);
    return status;
}

static int run(Triage *triage, Mode mode) {
    Daemon *daemon = &triage->daemon;

    if (mode == MODE_LIMITS)
        return print_limits(daemon);
    const int status = cli_daemon_open(daemon, DB_WRITE, TRIAGE_BELL);
    if (status != EXIT_FAILURE && status != EXIT_CONFIG)
        (void) sd_notify(true, "READY=1");
    if (status != CLI_CONTINUE)
        return status;

    const int r = staging_open(daemon->config.state, "triage", &triage->staging);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "cannot make a directory in %s: %s", daemon->config.state,
                        strerror(-r));
    (void) setenv("TMPDIR", triage->staging.path, true);
    if (mode == MODE_ONCE)
        (void) queue_hurry(daemon->db);
    return serve(triage, mode == MODE_ONCE);
}

int main(int argc, char **argv) {
    CLEANUP(triage_done) Triage triage = { .daemon = DAEMON_INIT };
    Mode mode = MODE_SERVE;
    const int status = options_parse(argc, argv, &triage, &mode);
    return cli_exit(status == CLI_CONTINUE ? run(&triage, mode) : status);
}
