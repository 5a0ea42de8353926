/* notifyd(8): has fuzz-notify deliver each notice to each receiver, in order and at least once. */
#include <signal.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "control/daemon-cli.h"
#include "db/notice.h"
#include "digest/digest.h"
#include "process/spawn.h"
#include "state/layout.h"
#include "tracker.h"

#define IDLE_INTERVAL (500 * MSEC)
#define RETRY_FIRST SECOND
#define RETRY_MAX (5 * MINUTE)

/* The state of delivery to one receiver. Each has its own, so a receiver that is down delays no other. */
typedef struct Delivery {
    const Receiver *receiver;
    char key[SHA1_HEX_SIZE + 1]; /* names the receiver in the database, without its secrets */
    pid_t pid;                   /* of the fuzz-notify that is sending notice_id, if one is */
    int64_t notice_id;
    unsigned failures;
    int64_t not_before;
    bool has_run; /* fuzz-tracker has, for a tracker */
} Delivery;

typedef struct Notifyd {
    Daemon daemon;
    bool once;
    LIST_OF(Delivery) deliveries;
} Notifyd;

static const char help[] =
    "Usage: notifyd [OPTION]...\n"
    "Tell the configured receivers of new bugs, regressions and failed campaigns.\n"
    "\n"
    "      --once           try what is due once, and exit\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void notifyd_done(Notifyd *notifyd) {
    /* Wait for those under way, or they would be sent twice. fuzz-notify has its own time limit. */
    LIST_FOREACH (delivery, &notifyd->deliveries)
        if (delivery->pid > 0 && process_wait(delivery->pid) == 0 && !receiver_is_tracker(delivery->receiver))
            (void) notice_set_delivered(notifyd->daemon.db, delivery->key, delivery->notice_id);
    free(notifyd->deliveries.items);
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

static void reset_deliveries(Notifyd *notifyd) {
    const Config *config = &notifyd->daemon.config;

    free(notifyd->deliveries.items);
    notifyd->deliveries.items = xcalloc(config->receiver_count + 1, sizeof(Delivery));
    notifyd->deliveries.count = config->receiver_count;
    for (size_t i = 0; i < config->receiver_count; i++) {
        const Receiver *receiver = &config->receivers[i];
        AUTO_FREE char *name = receiver->url ? xstrdup(receiver->url) : strv_join(&receiver->command, "\n");
        notifyd->deliveries.items[i].receiver = receiver;
        digest_sha1(name, strlen(name), notifyd->deliveries.items[i].key);
    }
}

static pid_t start_fuzz_notify(const Daemon *daemon, const Receiver *receiver, const char *event) {
    AUTO_FREE char *directory = path_dirname(daemon->config.path);
    AUTO_CLOSE int input = fd_of_data(event, strlen(event));
    CLEANUP(strv_done) Strv argv = { 0 }, env = { 0 };

    if (input < 0)
        return input;
    strv_take(&argv, process_sibling("fuzz-notify"));
    if (receiver->fixes)
        strv_add(&argv, "--fixes");
    strv_add_all(&argv, "--severity", severity_names[receiver->severity], "--retries=0", "--");
    strv_extend(&argv, &receiver->command);
    /* The URL may hold a secret, and every user can read a process's arguments. */
    strv_add_array(&env, (const char *const *) environ);
    env_unset(&env, "FUZZPIPE_WEBHOOK");
    if (receiver->url)
        env_set(&env, "FUZZPIPE_WEBHOOK", receiver->url);
    return process_spawn(&(Spawn){
        .argv = &argv, .env = &env, .directory = directory, .fds = { input }, .orphan_signal = SIGTERM });
}

static void note_failure(Delivery *delivery) {
    if (delivery->failures == 0)
        log_warning("%s: the receiver did not take a notice; it will be tried again",
                    delivery->receiver->origin);
    delivery->not_before = time_monotonic() + MIN(RETRY_FIRST << MIN(delivery->failures, 16), RETRY_MAX);
    delivery->failures++;
}

/* Collects the result of the last notice, and sends the next. Returns whether there is more to do. */
static int advance(const Notifyd *notifyd, Delivery *delivery) {
    CLEANUP(notice_done) Notice notice = { 0 };
    Db *db = notifyd->daemon.db;

    if (delivery->pid > 0) {
        const int status = process_poll(delivery->pid);
        if (status == -EAGAIN)
            return true;
        delivery->pid = 0;
        const int r = status == 0 ? notice_set_delivered(db, delivery->key, delivery->notice_id) : 0;
        if (r == DB_REJECTED)
            return r;
        if (status != 0 || r < 0)
            note_failure(delivery);
        else
            delivery->failures = 0;
    }
    if (delivery->failures > 0 && (notifyd->once || time_monotonic() < delivery->not_before))
        return !notifyd->once;

    const int r = notice_next(db, delivery->key, &notice);
    if (r < 0)
        return r == -ENOENT ? false : r;
    delivery->notice_id = notice.id;
    delivery->pid = start_fuzz_notify(&notifyd->daemon, delivery->receiver, notice.event);
    if (delivery->pid < 0)
        note_failure(delivery);
    return true;
}

/* The same for a tracker. A notice only marks an issue as due, so one that has to wait holds up no other. */
static int advance_tracker(const Notifyd *notifyd, Delivery *delivery) {
    const Daemon *daemon = &notifyd->daemon;
    int64_t due_at = ABSENT;

    if (delivery->pid > 0) {
        const int status = process_poll(delivery->pid);
        if (status == -EAGAIN)
            return true;
        delivery->pid = 0;
        if (status != 0)
            note_failure(delivery);
        else
            delivery->failures = 0;
    }
    const int r = tracker_take_notices(daemon->db, delivery->receiver, delivery->key)
                      ?: tracker_next_due(&daemon->config, daemon->db, delivery->receiver, &due_at);
    if (r < 0 || due_at == ABSENT || (notifyd->once && delivery->has_run))
        return r;
    /* The configuration may be new, and allow what had to wait. */
    if (delivery->has_run && (time_now() < due_at || time_monotonic() < delivery->not_before))
        return true;

    delivery->has_run = true;
    delivery->pid = tracker_start(&daemon->config, delivery->receiver);
    if (delivery->pid < 0)
        note_failure(delivery);
    return true;
}

static int serve(Notifyd *notifyd) {
    Daemon *daemon = &notifyd->daemon;
    bool failing = false, under_way = false;

    reset_deliveries(notifyd);
    while (!daemon->stopping && !daemon->moved) {
        if (!under_way && cli_daemon_reload(daemon))
            reset_deliveries(notifyd);
        /* Ask before reading the notices, so that one written just before its writer exits is not missed. */
        bool needed = !notifyd->once && (daemon_sees_campaigns(daemon) || daemon_is_up(daemon, TRIAGE_BELL) ||
                                         daemon_is_up(daemon, BISECT_BELL));
        bool undelivered = false;

        /* Several of us may run, as under fuzzctl run beside the unit. One delivers at a time. */
        if (flock(daemon->bell, LOCK_EX | LOCK_NB) < 0) {
            daemon_sleep(daemon, -1, time_monotonic() + IDLE_INTERVAL / 10);
            continue;
        }
        under_way = false;
        LIST_FOREACH (delivery, &notifyd->deliveries) {
            const int r =
                (receiver_is_tracker(delivery->receiver) ? advance_tracker : advance)(notifyd, delivery);
            cli_daemon_tolerate(daemon, r, &failing);
            needed |= r > 0 || (r < 0 && !notifyd->once);
            under_way |= delivery->pid > 0;
            undelivered |= delivery->failures > 0 || r < 0;
        }
        if (!under_way)
            (void) flock(daemon->bell, LOCK_UN);
        if (daemon->failed)
            break;
        if (!needed)
            return undelivered ? EXIT_FAILURE : EXIT_SUCCESS;
        daemon_sleep(daemon, -1, time_monotonic() + IDLE_INTERVAL);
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
