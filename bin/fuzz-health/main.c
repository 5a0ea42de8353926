/* fuzz-health(8): watches fuzzpipe itself. It keeps the database open only while it looks, and needs none. */
#include <signal.h>
#include <sys/stat.h>

#include "announce.h"
#include "base/bell.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "budget/budget.h"
#include "config/recall.h"
#include "control/daemon-cli.h"
#include "health/state.h"
#include "manager/manager.h"
#include "metrics.h"
#include "process/spawn.h"
#include "state/layout.h"

#define LOOK_INTERVAL (10 * SECOND)
/* While something is wrong, or the campaigns have just ended. */
#define CLOSE_LOOK_INTERVAL SECOND
#define RECOVER_INTERVAL (5 * SECOND)
#define BACKUP_INTERVAL (15 * MINUTE)

/* A program that we run from time to time, and do not wait for. */
typedef struct Errand {
    pid_t pid;
    int64_t not_before;
} Errand;

typedef struct Health {
    Daemon daemon;
    Announcer announcer;
    Errand recovery;
    Errand backup;
    bool was_closed; /* the state was, so a campaign that has ended may have left something */
} Health;

/* What there is to watch over. */
typedef struct Charges {
    bool has_units;     /* of campaigns */
    bool has_campaigns; /* that are live, and a unit's to run */
    bool is_unknown;    /* the database does not say */
} Charges;

static const char help[] = "Usage: fuzz-health [OPTION]...\n"
                           "Tell of what keeps campaigns from running, and bring them back once it is gone.\n"
                           "\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void health_done(Health *health) {
    announcer_done(&health->announcer);
    daemon_done(&health->daemon);
}

static int options_parse(int argc, char **argv, ConfigChoice *choice) {
    static const struct option table[] = { CLI_CONFIG_OPTIONS, CLI_STANDARD_OPTIONS };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (!cli_config_option(option, choice))
            return cli_standard_option(option, help);
    return optind < argc ? cli_usage("unexpected argument '%s'", argv[optind]) : CLI_CONTINUE;
}

static bool errand_runs(Errand *errand) {
    if (errand->pid > 0 && process_poll(errand->pid) != -EAGAIN)
        errand->pid = 0;
    return errand->pid > 0;
}

/* Returns false if it is too soon. */
static bool errand_start(const Health *health, Errand *errand, int64_t interval, const char *program,
                         const char *argument) {
    CLEANUP(strv_done) Strv argv = { 0 };

    if (errand_runs(errand) || time_monotonic() < errand->not_before)
        return false;
    strv_take(&argv, process_sibling(program));
    strv_add(&argv, argument);
    cli_config_forward(&health->daemon.choice, &argv);
    errand->pid = process_spawn(&(Spawn){ .argv = &argv, .orphan_signal = SIGKILL });
    errand->not_before = time_monotonic() + interval;
    return true;
}

static Charges find_charges(const Config *config, Manager *manager) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    AUTO_DB Db *db = NULL;
    Charges charges = { .has_units = manager && manager_runs_campaigns(manager) };
    Error ignored;

    charges.is_unknown =
        db_open(config->state, DB_READ, &db, &ignored) < 0 || campaign_list_live(db, &live) < 0;
    LIST_FOREACH (campaign, &live)
        charges.has_campaigns |= campaign->supervised;
    return charges;
}

/* A copy costs in proportion to the database, so a large one is copied more rarely: a minute for each MiB. */
static bool backup_is_due(const Config *config) {
    AUTO_FREE char *database = path_join(config->state, DATABASE_FILE), *log = xasprintf("%s-wal", database);
    AUTO_FREE char *backup = path_join(config->state, DATABASE_BACKUP);
    struct stat ours, logged = { 0 }, copy = { 0 };

    if (stat(database, &ours) < 0 || disk_free(config->state) - ours.st_size < config->disk_reserve)
        return false;
    (void) stat(log, &logged);
    (void) stat(backup, &copy);
    const int64_t interval = MIN(MAX(ours.st_size / MIB * MINUTE, BACKUP_INTERVAL), DAY);
    return MAX(ours.st_mtime, logged.st_mtime) >= copy.st_mtime &&
           llabs(time_now() - copy.st_mtime * SECOND) >= interval;
}

/* Returns whether we are still needed. *ret_is_calm tells that all is well, and campaigns run. */
static bool look(Health *health, bool *ret_is_calm) {
    const Config *config = &health->daemon.config;
    CLEANUP(trouble_list_done) TroubleList troubles = { 0 };
    AUTO_MANAGER Manager *manager = manager_of(config);
    const bool has_budgetd = daemon_is_up(&health->daemon, BUDGET_BELL);
    /* budgetd runs only along with campaigns, so the usual look need not ask for them. */
    const Charges charges = has_budgetd ? (Charges){ .has_units = true } : find_charges(config, manager);
    Error ignored;

    troubles_find(config, true, NULL, &troubles);
    metrics_publish(config, manager, &troubles);
    const bool has_news = announce(&health->announcer, config, &troubles);

    health->was_closed |= trouble_find(&troubles, TROUBLE_STATE, config->state) != NULL;
    const bool needs_recovery = !has_budgetd && (charges.has_campaigns || health->was_closed) &&
                                state_check(config, 0, &ignored) == 0 &&
                                !trouble_find(&troubles, TROUBLE_CONFIGURATION, config->path);
    if (needs_recovery && errand_start(health, &health->recovery, RECOVER_INTERVAL, "budgetd", "--recover"))
        health->was_closed = false;
    if (has_budgetd && backup_is_due(config) && state_check(config, -EBADMSG, &ignored) == 0)
        (void) errand_start(health, &health->backup, BACKUP_INTERVAL, "fuzz-state", "check");

    const bool has_errands = errand_runs(&health->recovery) + errand_runs(&health->backup) > 0;
    *ret_is_calm = has_budgetd && !has_news;
    return charges.has_units || charges.has_campaigns || charges.is_unknown || needs_recovery || has_errands;
}

static int serve(Health *health) {
    Daemon *daemon = &health->daemon;
    AUTO_FREE char *bell = path_join(daemon->config.state, BUDGET_BELL);

    for (bool is_calm = false; !daemon->stopping && !daemon->moved;) {
        (void) daemon_reload(daemon, &(Error){ "" });
        if (!look(health, &is_calm))
            break;
        /* We wake when budgetd exits, which is often the end of our work too. */
        AUTO_CLOSE int budgetd = bell_watch(bell);
        daemon_sleep(daemon, budgetd, time_monotonic() + (is_calm ? LOOK_INTERVAL : CLOSE_LOOK_INTERVAL));
    }
    metrics_remove(&daemon->config);
    return daemon->moved ? EXIT_AGAIN : EXIT_SUCCESS;
}

static int run(Health *health) {
    Daemon *daemon = &health->daemon;
    Error error;

    daemon->signals = signals_open(true);
    /* With nothing to recall, no campaign has ever run. */
    if (config_load_or_recall(&daemon->choice, &daemon->config, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    return serve(health);
}

int main(int argc, char **argv) {
    CLEANUP(health_done) Health health = { .daemon = DAEMON_INIT };
    const int status = options_parse(argc, argv, &health.daemon.choice);
    return cli_exit(status == CLI_CONTINUE ? run(&health) : status);
}
