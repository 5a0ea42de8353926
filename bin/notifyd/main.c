/* notifyd(8): has each notice delivered to each receiver, at least once. */
#include <sys/file.h>

#include "base/bell.h"
#include "base/path.h"
#include "control/daemon-cli.h"
#include "db/delivery.h"
#include "sender.h"
#include "state/layout.h"

/* A new notice rings our bell, and the end of a child or of another daemon wakes us too. So we look by the
 * clock only for a new configuration, for a ring that was lost, and while no daemon is there to wait for. */
#define LOOK_INTERVAL (500 * MSEC)
#define IDLE_INTERVAL (5 * SECOND)

typedef struct Notifyd {
    Daemon daemon;
    bool once;
    LIST_OF(Sender) senders;
    bool has_inherited; /* for this configuration; see delivery_inherit() */
} Notifyd;

static const char help[] =
    "Usage: notifyd [OPTION]...\n"
    "Tell the configured receivers of new bugs, regressions and failed campaigns.\n"
    "\n"
    "      --once           try what is due once, and exit\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void end_senders(Notifyd *notifyd) {
    LIST_FOREACH (sender, &notifyd->senders)
        sender_done(sender);
    free(notifyd->senders.items);
}

static void notifyd_done(Notifyd *notifyd) {
    end_senders(notifyd);
    daemon_done(&notifyd->daemon);
}

static int options_parse(int argc, char **argv, Notifyd *notifyd) {
    static const struct option table[] = {
        { "once", no_argument, NULL, OPTION_FIRST },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_FIRST)
            notifyd->once = true;
        else if (!cli_config_option(option, &notifyd->daemon.choice))
            return cli_standard_option(option, help);
    return optind < argc ? cli_usage("unexpected argument '%s'", argv[optind]) : CLI_CONTINUE;
}

static void reset_senders(Notifyd *notifyd) {
    const Config *config = &notifyd->daemon.config;

    end_senders(notifyd);
    notifyd->senders.items = xcalloc(config->receiver_count + 1, sizeof(Sender));
    notifyd->senders.count = config->receiver_count;
    for (size_t i = 0; i < config->receiver_count; i++)
        notifyd->senders.items[i] = sender_new(&notifyd->daemon, &config->receivers[i], notifyd->once);
    notifyd->has_inherited = false;
}

static int inherit(Notifyd *notifyd) {
    CLEANUP(strv_done) Strv all = { 0 }, heirs = { 0 };

    if (notifyd->has_inherited)
        return 0;
    LIST_FOREACH (sender, &notifyd->senders) {
        strv_add(&all, sender->key);
        /* What a tracker has missed waits in the table issue. */
        if (!receiver_is_tracker(sender->receiver))
            strv_add(&heirs, sender->key);
    }
    const int r = delivery_inherit(notifyd->daemon.db, &all, &heirs);
    notifyd->has_inherited = r == 0;
    return r;
}

/* Finds a daemon that may yet write a notice. Returns as bell_watch() does. */
static int watch_a_writer(const Daemon *daemon) {
    static const char *const bells[] = { BUDGET_BELL, TRIAGE_BELL, BISECT_BELL };
    int fd = -1;

    for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(bells); i++) {
        AUTO_FREE char *path = path_join(daemon->config.state, bells[i]);
        fd = bell_watch(path);
    }
    return fd;
}

/* What one look at all receivers has found. */
typedef struct Progress {
    bool has_work;
    bool under_way;
    bool undelivered;
    int64_t next_try; /* by the monotonic clock */
} Progress;

static Progress advance_all(Notifyd *notifyd, bool *failing) {
    Progress progress = { .next_try = INT64_MAX };

    LIST_FOREACH (sender, &notifyd->senders) {
        const int r = inherit(notifyd) ?: sender_advance(sender);
        cli_daemon_tolerate(&notifyd->daemon, r, failing);
        progress.has_work |= r > 0 || (r < 0 && !notifyd->once);
        progress.under_way |= sender->pid > 0;
        progress.undelivered |= sender_has_failed(sender) || r < 0;
        progress.next_try = MIN(progress.next_try, sender->next_try);
    }
    return progress;
}

static int serve(Notifyd *notifyd) {
    Daemon *daemon = &notifyd->daemon;
    Progress progress = { 0 };
    bool failing = false;

    reset_senders(notifyd);
    while (!daemon->stopping && !daemon->moved) {
        if (!progress.under_way && cli_daemon_reload(daemon))
            reset_senders(notifyd);
        /* Ask before reading the notices, so that one written just before its writer exits is not missed. */
        AUTO_CLOSE int writer = notifyd->once ? -1 : watch_a_writer(daemon);
        const bool expects_more = writer >= 0 || (!notifyd->once && daemon_sees_campaigns(daemon));

        /* Several of us may run, as under fuzzctl run beside the unit. One delivers at a time. */
        if (flock(daemon->bell, LOCK_EX | LOCK_NB) < 0) {
            daemon_sleep(daemon, -1, time_monotonic() + LOOK_INTERVAL / 10);
            continue;
        }
        progress = advance_all(notifyd, &failing);
        if (!progress.under_way)
            (void) flock(daemon->bell, LOCK_UN);
        if (daemon->failed)
            break;
        if (!expects_more && !progress.has_work)
            return progress.undelivered ? EXIT_FAILURE : EXIT_SUCCESS;
        const int64_t interval = writer >= 0 || progress.has_work ? IDLE_INTERVAL : LOOK_INTERVAL;
        daemon_sleep(daemon, writer, MIN(progress.next_try, time_monotonic() + interval));
    }
    return cli_daemon_exit_status(daemon);
}

int main(int argc, char **argv) {
    CLEANUP(notifyd_done) Notifyd notifyd = { .daemon = DAEMON_INIT };
    int status = options_parse(argc, argv, &notifyd);
    if (status == CLI_CONTINUE)
        status = cli_daemon_open(&notifyd.daemon, DB_WRITE, NOTIFY_BELL);
    return cli_exit(status == CLI_CONTINUE ? serve(&notifyd) : status);
}
