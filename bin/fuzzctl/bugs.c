/* repro and triage. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "cli/output.h"
#include "db/bug.h"
#include "process/spawn.h"
#include "verbs.h"

static int run_to_end(const Strv *argv, int out) {
    const pid_t pid =
        process_spawn(&(Spawn){ .argv = argv, .fds = { SPAWN_NULL, out }, .orphan_signal = SIGTERM });
    return pid < 0 ? cli_fail(EXIT_FAILURE, "cannot run %s: %s", argv->items[0], strerror(-pid))
                   : process_wait(pid);
}

int verb_triage(Call *call) {
    CLEANUP(strv_done) Strv triage = call_sibling(call, "triaged"), notify = call_sibling(call, "notifyd");

    if (call->arguments.count > 0)
        return cli_usage("triage takes no arguments");
    strv_add(&triage, "--once");
    strv_add(&notify, "--once");
    const int status = run_to_end(&triage, SPAWN_INHERIT);
    const int told = status == EXIT_CONFIG ? status : run_to_end(&notify, SPAWN_NULL);
    return status ?: told;
}

int verb_repro(Call *call) {
    CLEANUP(bug_done) Bug bug = { 0 };
    CLEANUP(strv_done) Strv show = call_sibling(call, "campaign-db"), exec = call_sibling(call, "fuzz-exec");
    int64_t id;

    if (call->arguments.count != 1 || parse_integer(call->arguments.items[0], 0, INT64_MAX, &id) < 0)
        return cli_usage("repro takes a bug's id; 'fuzzctl bugs' lists them");
    int status = call_open(call, DB_READ);
    if (status != EXIT_SUCCESS)
        return status;
    if (bug_get(call->control.db, id, &bug) < 0)
        return call_fail(call);

    strv_add_all(&show, "bug", "show", call->arguments.items[0], call->json ? "--json" : NULL);
    status = run_to_end(&show, SPAWN_INHERIT);
    if (status != EXIT_SUCCESS || call->json)
        return status;

    strv_take(&exec,
              bug.campaign_id != ABSENT ? xasprintf("%" PRId64, bug.campaign_id) : xstrdup(bug.target));
    strv_add(&exec, bug.reproducer);
    (void) putchar('\n');
    output_line("$ fuzz-exec %s %s", exec.items[exec.count - 2], bug.reproducer);
    (void) fflush(stdout);
    (void) execv(exec.items[0], exec.items);
    return cli_fail(EXIT_FAILURE, "cannot run %s: %m", exec.items[0]);
}
