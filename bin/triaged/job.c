/* triaged --job */
#include "job.h"

#include "base/text.h"
#include "writeup/writeup.h"

enum {
    COMMANDS_AT_ONCE = 8
};

const char *const job_names[JOB_KIND_COUNT] = {
    [JOB_CRASH] = "crash",       [JOB_SURVEY] = "survey",   [JOB_RECHECK] = "recheck",
    [JOB_VERIFY] = "verify",     [JOB_CONFIRM] = "confirm", [JOB_SIFT] = "sift",
    [JOB_MINIMISE] = "minimise", [JOB_COMPARE] = "compare",
};

static int (*const functions[JOB_KIND_COUNT])(JobContext *job, int64_t id) = {
    [JOB_CRASH] = job_crash,       [JOB_SURVEY] = job_survey,   [JOB_RECHECK] = job_recheck,
    [JOB_VERIFY] = job_verify,     [JOB_CONFIRM] = job_confirm, [JOB_SIFT] = job_sift,
    [JOB_MINIMISE] = job_minimise, [JOB_COMPARE] = job_compare,
};

static void job_done(JobContext *job) {
    staging_done(&job->staging);
}

static bool has_tracker(const Config *config) {
    for (size_t i = 0; i < config->receiver_count; i++)
        if (receiver_is_tracker(&config->receivers[i]))
            return true;
    return false;
}

/* An issue gives the command that runs its input. For a container that takes Docker, which we may ask and
 * notifyd may not. */
static int store_commands(const Daemon *daemon) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };

    int r = has_tracker(&daemon->config) ? bug_list_without_command(daemon->db, COMMANDS_AT_ONCE, &bugs) : 0;
    LIST_FOREACH (bug, &bugs) {
        CLEANUP(writeup_done) Writeup writeup = { 0 };
        AUTO_FREE char *command = NULL;
        Error ignored;

        r = r ?: writeup_load(&daemon->config, daemon->db, bug, &writeup);
        if (r == 0)
            (void) writeup_command(&writeup, &command, &ignored);
        r = r ?: bug_set_command(daemon->db, bug->id, command ?: "");
    }
    return r;
}

int job_run(Triage *triage, const char *text) {
    CLEANUP(job_done) JobContext job = { .triage = triage, .began = time_monotonic() };
    AUTO_FREE char *name = xstrndup(text, strcspn(text, ":"));
    const int kind = name_lookup(job_names, JOB_KIND_COUNT, name);
    const char *number = startswith(text + strlen(name), ":");
    int64_t id;

    if (kind < 0 || !number || parse_integer(number, 1, INT64_MAX, &id) < 0)
        return cli_usage("--job cannot be '%s'; write it like crash:12", text);
    const int status = cli_daemon_open(&triage->daemon, DB_WRITE, NULL);
    if (status != CLI_CONTINUE)
        return status;

    const char *state = triage->daemon.config.state;
    int r = staging_open(state, "triage", &job.staging);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "cannot make a directory in %s: %s", state, strerror(-r));
    (void) setenv("TMPDIR", job.staging.path, true);

    r = functions[kind](&job, id);
    if (r == 0)
        r = store_commands(&triage->daemon);
    if (r == -EAGAIN)
        return cli_fail(EXIT_AGAIN, "%s", job.problem.message);
    if (r < 0 && r != -ECANCELED)
        return cli_fail(r == DB_REJECTED ? EXIT_REJECTED : EXIT_FAILURE, "%s", db_message(triage->daemon.db));
    return EXIT_SUCCESS;
}
