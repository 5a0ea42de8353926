/* fuzz-record(8): the pipeline that takes a campaign's output and artifacts to the database.
 *
 *     stdin ──▶ fuzzlog2prom ──▶ campaign-db ingest ◀── crashwatch
 *
 * A shell would not notice that one of them has died, nor end them in an order that loses nothing. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/signals.h"
#include "config/options.h"
#include "config/recall.h"
#include "db/campaign.h"
#include "health/state.h"
#include "host/textfile.h"
#include "process/spawn.h"
#include "state/layout.h"

enum {
    LOOK_INTERVAL_MSEC = 1000
};

/* In the order in which they are ended. */
typedef enum Part {
    PART_LOG,
    PART_WATCH,
    PART_INGEST,
    PART_COUNT,
} Part;

static const char *const part_names[PART_COUNT] = { "fuzzlog2prom", "crashwatch", "campaign-db" };

typedef struct Recorder {
    ConfigChoice choice;
    const char *instance;
    bool publish;
    bool on_demand;

    Config config;
    Db *db;
    Campaign campaign;
    pid_t pids[PART_COUNT];
} Recorder;

static const char help[] =
    "Usage: fuzz-launch INSTANCE | fuzz-record [OPTION]... INSTANCE\n"
    "Record the figures and artifacts of an instance's newest campaign.\n"
    "\n"
    "      --publish        also keep the engine's metrics in the textfile directory\n"
    "      --on-demand      exit while the campaign waits, for systemd to start us again\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static void recorder_done(Recorder *recorder) {
    config_done(&recorder->config);
    campaign_done(&recorder->campaign);
    db_closep(&recorder->db);
}

static int options_parse(int argc, char **argv, Recorder *recorder) {
    enum {
        OPTION_PUBLISH = OPTION_FIRST,
        OPTION_ON_DEMAND,
    };
    static const struct option table[] = {
        { "publish", no_argument, NULL, OPTION_PUBLISH },
        { "on-demand", no_argument, NULL, OPTION_ON_DEMAND },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_PUBLISH)
            recorder->publish = true;
        else if (option == OPTION_ON_DEMAND)
            recorder->on_demand = true;
        else if (!cli_config_option(option, &recorder->choice))
            return cli_standard_option(option, help);

    if (argc - optind != 1)
        return cli_usage("name one instance");
    recorder->instance = argv[optind];
    return CLI_CONTINUE;
}

static Strv part_argv(const Recorder *recorder, Part part) {
    const char *state = recorder->config.state;
    const int64_t id = recorder->campaign.id;
    Strv argv = { 0 };

    strv_take(&argv, process_sibling(part_names[part]));
    if (part == PART_LOG) {
        strv_add_all(&argv, "--marks", "--events", "--state");
        strv_take(&argv, layout_campaign(state, id, CAMPAIGN_TOTALS));
        if (recorder->publish) {
            strv_add(&argv, "-o");
            strv_take(&argv, textfile_of_instance(&recorder->config, recorder->instance));
        }
    } else if (part == PART_WATCH)
        strv_take(&argv, layout_campaign(state, id, CAMPAIGN_ARTIFACTS));
    else {
        /* Each writer has its own pipe, since long events from two writers could interleave in one. */
        strv_add_all(&argv, "ingest", "-", "/dev/fd/3");
        strv_addf(&argv, "--campaign=%" PRId64, id);
        cli_config_forward(&recorder->choice, &argv);
    }
    return argv;
}

static int start_parts(Recorder *recorder) {
    int log[2] = { -1, -1 }, watch[2] = { -1, -1 };
    const bool piped = pipe2(log, O_CLOEXEC) == 0 && pipe2(watch, O_CLOEXEC) == 0;
    AUTO_CLOSE int log_out = log[0], log_in = log[1], watch_out = watch[0], watch_in = watch[1];
    if (!piped)
        return cli_fail(EXIT_FAILURE, "cannot make a pipe: %m");

    /* If we are killed, the writers get SIGTERM and finish their output, and ingest reads it to the end. */
    const Spawn spawns[PART_COUNT] = {
        [PART_LOG] = { .fds = { SPAWN_INHERIT, log_in }, .orphan_signal = SIGTERM },
        [PART_WATCH] = { .fds = { SPAWN_NULL, watch_in }, .orphan_signal = SIGTERM },
        [PART_INGEST] = { .fds = { log_out, SPAWN_NULL, SPAWN_INHERIT, watch_out } },
    };
    for (Part part = 0; part < PART_COUNT; part++) {
        CLEANUP(strv_done) Strv argv = part_argv(recorder, part);
        Spawn spawn = spawns[part];
        spawn.argv = &argv;
        recorder->pids[part] = process_spawn(&spawn);
        if (recorder->pids[part] < 0)
            return cli_fail(EXIT_FAILURE, "cannot run %s: %s", argv.items[0],
                            strerror(-recorder->pids[part]));
    }
    return CLI_CONTINUE;
}

static void end_parts(Recorder *recorder) {
    for (Part part = 0; part < PART_INGEST; part++)
        if (recorder->pids[part] > 0)
            (void) kill(recorder->pids[part], SIGTERM);
    for (Part part = 0; part < PART_COUNT; part++)
        if (recorder->pids[part] > 0)
            (void) process_wait(recorder->pids[part]);
}

static int check_parts(Recorder *recorder) {
    for (Part part = 0; part < PART_COUNT; part++) {
        const int status = process_poll(recorder->pids[part]);
        if (status == -EAGAIN)
            continue;
        recorder->pids[part] = 0;
        /* It has reached the end of its input, or has exited on a signal as it should. */
        if (status == 0)
            return EXIT_AGAIN;
        log_warning("%s has ended with status %d", part_names[part], status);
        return EXIT_FAILURE;
    }
    return CLI_CONTINUE;
}

static bool has_engine(const Campaign *campaign) {
    return campaign->reserved && campaign->state != STATE_PAUSED;
}

static int watch_parts(Recorder *recorder, int signals) {
    const int64_t id = recorder->campaign.id;

    for (;;) {
        if (signals_wait_stop(signals, LOOK_INTERVAL_MSEC))
            return EXIT_AGAIN;
        const int status = check_parts(recorder);
        if (status != CLI_CONTINUE)
            return status;
        if (db_is_gone(recorder->db))
            return EXIT_AGAIN;
        if (!recorder->on_demand || campaign_get(recorder->db, id, &recorder->campaign) < 0)
            continue;
        if (!has_engine(&recorder->campaign))
            return EXIT_AGAIN;
    }
}

static int open_campaign(Recorder *recorder, Error *error) {
    config_done(&recorder->config);
    db_closep(&recorder->db);
    recorder->db = NULL;

    int r = config_load_or_recall(&recorder->choice, &recorder->config, error);
    if (r >= 0 && recorder->on_demand)
        r = state_check(&recorder->config, 0, error);
    if (r < 0 || (r = db_open(recorder->config.state, DB_WRITE, &recorder->db, error)) < 0)
        return r;
    r = campaign_get_by_instance(recorder->db, recorder->instance, &recorder->campaign);
    return r < 0 ? error_set(error, r, "%s", db_message(recorder->db)) : 0;
}

/* systemd would start us again at once, since the pipe has something to read. So under it we wait. The
 * launcher drops what the pipe cannot hold, and crashwatch finds the artifacts afterwards. */
static int await_campaign(Recorder *recorder, int signals) {
    Error error;

    for (bool has_warned = false; open_campaign(recorder, &error) < 0; has_warned = true) {
        if (!recorder->on_demand)
            return cli_fail(recorder->config.path ? EXIT_FAILURE : EXIT_CONFIG, "%s", error.message);
        if (!has_warned)
            log_warning("%s; waiting", error.message);
        if (signals_wait_stop(signals, LOOK_INTERVAL_MSEC))
            return EXIT_SUCCESS;
    }
    return CLI_CONTINUE;
}

static int run(Recorder *recorder) {
    AUTO_CLOSE int signals = signals_open(true);

    int status = await_campaign(recorder, signals);
    if (status != CLI_CONTINUE)
        return status;
    status = start_parts(recorder);
    if (status == CLI_CONTINUE)
        status = watch_parts(recorder, signals);
    end_parts(recorder);

    /* By now the instance may have its next campaign, or this one its next turn. */
    (void) campaign_get_by_instance(recorder->db, recorder->instance, &recorder->campaign);
    if (state_is_final(recorder->campaign.state) || recorder->campaign.attempt_count == 0)
        textfile_remove_instance(&recorder->config, recorder->instance);
    return status == EXIT_AGAIN && !(recorder->on_demand && has_engine(&recorder->campaign)) ? EXIT_SUCCESS
                                                                                             : status;
}

int main(int argc, char **argv) {
    CLEANUP(recorder_done) Recorder recorder = { 0 };
    const int status = options_parse(argc, argv, &recorder);
    return cli_exit(status == CLI_CONTINUE ? run(&recorder) : status);
}
