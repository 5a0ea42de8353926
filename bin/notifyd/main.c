/* notifyd(8): has fuzz-notify deliver each notice to each receiver, in order and at least once. */
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "control/daemon-cli.h"
#include "db/notice.h"
#include "digest/digest.h"
#include "process/spawn.h"
#include "state/layout.h"

#define IDLE_INTERVAL (500 * MSEC)
#define RETRY_FIRST SECOND
#define RETRY_MAX (5 * MINUTE)

/* Each receiver has its own, so that one that is down holds up no other. */
typedef struct Courier {
    const Receiver *receiver;
    char key[SHA1_HEX_SIZE + 1]; /* stands for it in the database, without its secrets */
    pid_t pid;
    int64_t notice_id;
    unsigned failures;
    int64_t not_before;
} Courier;

typedef struct Office {
    Daemon daemon;
    bool once;
    LIST_OF(Courier) couriers;
} Office;

static const char help[] =
    "Usage: notifyd [OPTION]...\n"
    "Tell the configured receivers of new bugs, regressions and failed campaigns.\n"
    "\n"
    "      --once           try what is due once, and exit\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void office_done(Office *office) {
    /* A delivery that was cut short would have to be made again. fuzz-notify bounds the wait. */
    LIST_FOREACH (courier, &office->couriers)
        if (courier->pid > 0 && process_wait(courier->pid) == 0)
            (void) notice_set_delivered(office->daemon.db, courier->key, courier->notice_id);
    free(office->couriers.items);
    daemon_done(&office->daemon);
}

static int options_parse(int argc, char **argv, Office *office) {
    static const struct option table[] = {
        { "once", no_argument, NULL, OPTION_FIRST },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_FIRST)
            office->once = true;
        else if (!cli_config_option(option, &office->daemon.choice))
            return cli_standard_option(option, help);
    return optind < argc ? cli_usage("unexpected argument '%s'", argv[optind]) : CLI_CONTINUE;
}

static void hire_couriers(Office *office) {
    const Config *config = &office->daemon.config;

    free(office->couriers.items);
    office->couriers.items = xcalloc(config->receiver_count + 1, sizeof(Courier));
    office->couriers.count = config->receiver_count;
    for (size_t i = 0; i < config->receiver_count; i++) {
        const Receiver *receiver = &config->receivers[i];
        AUTO_FREE char *name =
            receiver->webhook ? xstrdup(receiver->webhook) : strv_join(&receiver->command, "\n");
        office->couriers.items[i].receiver = receiver;
        digest_sha1(name, strlen(name), office->couriers.items[i].key);
    }
}

static pid_t dispatch(const Daemon *daemon, const Receiver *receiver, const char *event) {
    AUTO_FREE char *directory = path_dirname(daemon->config.path);
    AUTO_CLOSE int input = memfd_create("event", MFD_CLOEXEC);
    CLEANUP(strv_done) Strv argv = { 0 }, env = { 0 };

    const int r = input < 0 ? negative_errno() : fd_write_all(input, event, strlen(event));
    if (r < 0 || lseek(input, 0, SEEK_SET) < 0)
        return r ?: -EIO;
    strv_take(&argv, process_sibling("fuzz-notify"));
    strv_add_all(&argv, "--retries=0", "--");
    strv_extend(&argv, &receiver->command);
    /* Not as an argument, which everyone could read. */
    strv_add_array(&env, (const char *const *) environ);
    env_unset(&env, "FUZZPIPE_WEBHOOK");
    if (receiver->webhook)
        env_set(&env, "FUZZPIPE_WEBHOOK", receiver->webhook);
    return process_spawn(&(Spawn){
        .argv = &argv, .env = &env, .directory = directory, .fds = { input }, .orphan_signal = SIGTERM });
}

static void note_failure(Courier *courier) {
    if (courier->failures == 0)
        log_warning("%s: the receiver did not take a notice; it will be tried again",
                    courier->receiver->origin);
    courier->not_before = time_monotonic() + MIN(RETRY_FIRST << MIN(courier->failures, 16), RETRY_MAX);
    courier->failures++;
}

/* Returns whether the courier has anything left to do. */
static int tend(const Office *office, Courier *courier) {
    CLEANUP(notice_done) Notice notice = { 0 };
    Db *db = office->daemon.db;

    if (courier->pid > 0) {
        const int status = process_poll(courier->pid);
        if (status == -EAGAIN)
            return true;
        courier->pid = 0;
        const int r = status == 0 ? notice_set_delivered(db, courier->key, courier->notice_id) : 0;
        if (r == DB_REJECTED)
            return r;
        if (status != 0 || r < 0)
            note_failure(courier);
        else
            courier->failures = 0;
    }
    if (courier->failures > 0 && (office->once || time_monotonic() < courier->not_before))
        return !office->once;

    const int r = notice_next(db, courier->key, &notice);
    if (r < 0)
        return r == -ENOENT ? false : r;
    courier->notice_id = notice.id;
    courier->pid = dispatch(&office->daemon, courier->receiver, notice.event);
    if (courier->pid < 0)
        note_failure(courier);
    return true;
}

static int serve(Office *office) {
    Daemon *daemon = &office->daemon;
    bool failing = false, under_way = false;

    hire_couriers(office);
    while (!daemon->stopping && !daemon->moved) {
        if (!under_way && cli_daemon_reload(daemon))
            hire_couriers(office);
        /* Asked first, so that what they leave as they go is still seen. */
        bool needed = !office->once && (daemon_sees_campaigns(daemon) || daemon_is_up(daemon, TRIAGE_BELL));
        bool undelivered = false;

        /* Several of us may run, as under fuzzctl run beside the unit. One delivers at a time. */
        if (flock(daemon->bell, LOCK_EX | LOCK_NB) < 0) {
            daemon_sleep(daemon, -1, time_monotonic() + IDLE_INTERVAL / 10);
            continue;
        }
        under_way = false;
        LIST_FOREACH (courier, &office->couriers) {
            const int r = tend(office, courier);
            cli_daemon_tolerate(daemon, r, &failing);
            needed |= r > 0 || (r < 0 && !office->once);
            under_way |= courier->pid > 0;
            undelivered |= courier->failures > 0 || r < 0;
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
    CLEANUP(office_done) Office office = { .daemon = DAEMON_INIT };
    int status = options_parse(argc, argv, &office);
    if (status == CLI_CONTINUE)
        status = cli_daemon_open(&office.daemon, DB_WRITE, NOTIFY_BELL);
    return cli_exit(status == CLI_CONTINUE ? serve(&office) : status);
}
