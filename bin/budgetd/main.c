/* budgetd(8): admit the queued campaigns that fit. */
#include <signal.h>

#include "base/path.h"
#include "base/text.h"
#include "budgetd.h"
#include "host/textfile.h"
#include "manager/service.h"
#include "metrics/exposition.h"
#include "process/spawn.h"
#include "state/layout.h"

/* The bell wakes us for each admission. The tick is in case a ring is lost, and to notice changes of free
 * space and of the configuration. */
#define TICK (2 * SECOND)
#define UPKEEP_INTERVAL (4 * SECOND)
#define SWEEP_INTERVAL MINUTE
/* Free space changes all the time, so for it alone the metrics are written only this often. */
#define HEARTBEAT (15 * SECOND)
/* The default budget comes from the limits of the host, which take many files to read and seldom change. */
#define BUDGET_INTERVAL (30 * SECOND)

typedef struct Loop {
    Budgetd budgetd;
    bool publish;
    bool recover;
    bool sweep; /* --sweep or --recover: do that once, and exit */

    int64_t next_tick;
    int64_t next_upkeep;
    int64_t next_sweep;
    int64_t next_budget;
    int64_t next_heartbeat;
    char *published; /* the metrics, without free space */
    pid_t sweeper;
    bool db_failing;
    bool file_failing;
} Loop;

static const char help[] =
    "Usage: budgetd [OPTION]...\n"
    "Admit queued campaigns as they fit the budget.\n"
    "\n"
    "      --publish        keep the budget's metrics in the textfile directory\n"
    "      --recover        only start the units of live campaigns, and then do --sweep\n"
    "      --sweep          only remove containers that belong to no running campaign\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static void loop_done(Loop *loop) {
    daemon_done(&loop->budgetd.daemon);
    free(loop->budgetd.absences.items);
    free(loop->published);
}

static int options_parse(int argc, char **argv, Loop *loop) {
    enum {
        OPTION_PUBLISH = OPTION_FIRST,
        OPTION_RECOVER,
        OPTION_SWEEP,
    };
    static const struct option table[] = {
        { "publish", no_argument, NULL, OPTION_PUBLISH },
        { "recover", no_argument, NULL, OPTION_RECOVER },
        { "sweep", no_argument, NULL, OPTION_SWEEP },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_PUBLISH)
            loop->publish = true;
        else if (option == OPTION_RECOVER || option == OPTION_SWEEP) {
            loop->recover |= option == OPTION_RECOVER;
            loop->sweep = true;
        } else if (!cli_config_option(option, &loop->budgetd.daemon.choice))
            return cli_standard_option(option, help);
    return optind < argc ? cli_usage("unexpected argument '%s'", argv[optind]) : CLI_CONTINUE;
}

static bool is_due(int64_t *next, int64_t interval) {
    const int64_t now = time_monotonic();
    const bool due = now >= *next;
    if (due)
        *next = now + interval;
    return due;
}

static void publish(Loop *loop) {
    AUTO_FREE char *path = path_join(loop->budgetd.daemon.config.textfile, TEXTFILE_BUDGET);
    CLEANUP(buffer_done) Buffer text = { 0 };

    if (metrics_render(&loop->budgetd, &text) < 0)
        return;
    if (!is_due(&loop->next_heartbeat, HEARTBEAT) && !loop->file_failing &&
        streq_or_null(loop->published, buffer_text(&text)))
        return;
    str_replace(&loop->published, xstrdup(buffer_text(&text)));
    metrics_render_free_space(&loop->budgetd.daemon.config, &text);

    const int r = metric_file_replace(path, &text);
    /* fuzz-launch reports an inaccessible directory, to the user who starts a campaign. */
    if (r < 0 && !loop->file_failing && r != -EACCES && r != -ENOENT)
        log_warning("cannot write %s: %s", path, strerror(-r));
    loop->file_failing = r < 0;
}

/* In a process of its own, since Docker may keep it waiting. */
static void start_sweep(Loop *loop) {
    CLEANUP(strv_done) Strv argv = { 0 };
    strv_take(&argv, process_sibling("budgetd"));
    strv_add(&argv, "--sweep");
    cli_config_forward(&loop->budgetd.daemon.choice, &argv);
    loop->sweeper = process_spawn(&(Spawn){ .argv = &argv, .orphan_signal = SIGKILL });
}

static void run_once(Loop *loop) {
    int r = admit(&loop->budgetd);
    if (r != DB_REJECTED && is_due(&loop->next_upkeep, UPKEEP_INTERVAL)) {
        const int upkeep = recover_campaigns(&loop->budgetd, false) ?: prune(&loop->budgetd.daemon);
        if (upkeep < 0)
            r = upkeep;
    }
    cli_daemon_tolerate(&loop->budgetd.daemon, r, &loop->db_failing);

    if (loop->sweeper > 0 && process_poll(loop->sweeper) != -EAGAIN)
        loop->sweeper = 0;
    if (loop->sweeper <= 0 && is_due(&loop->next_sweep, SWEEP_INTERVAL))
        start_sweep(loop);
    if (is_due(&loop->next_tick, TICK) && loop->publish)
        publish(loop);
}

static int serve(Loop *loop) {
    Daemon *daemon = &loop->budgetd.daemon;
    AUTO_FREE char *metrics = path_join(daemon->config.textfile, TEXTFILE_BUDGET);
    Error ignored;

    if (loop->publish)
        (void) textfile_prepare(&daemon->config, &ignored);
    service_report_alive();
    for (; !daemon->stopping && !daemon->moved; daemon_sleep(daemon, -1, loop->next_tick)) {
        if (cli_daemon_reload(daemon) || is_due(&loop->next_budget, BUDGET_INTERVAL))
            loop->budgetd.budget = budget_of(&daemon->config);
        run_once(loop);
    }
    if (loop->publish)
        (void) unlink(metrics);
    return cli_daemon_exit_status(daemon);
}

static int run(Loop *loop) {
    Budgetd *budgetd = &loop->budgetd;
    const int status = cli_daemon_open(&budgetd->daemon, loop->sweep ? DB_WRITE : DB_CREATE,
                                       loop->sweep ? NULL : BUDGET_BELL);
    if (status != CLI_CONTINUE)
        return status;
    if (!loop->sweep)
        return serve(loop);

    int r = loop->recover ? recover_campaigns(budgetd, true) : 0;
    if (r == 0)
        r = sweep_leftovers(&budgetd->daemon);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s", db_message(budgetd->daemon.db)) : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    CLEANUP(loop_done) Loop loop = { .budgetd.daemon = DAEMON_INIT };
    const int status = options_parse(argc, argv, &loop);
    return cli_exit(status == CLI_CONTINUE ? run(&loop) : status);
}
