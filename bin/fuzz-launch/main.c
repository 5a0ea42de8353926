/* fuzz-launch(8): one attempt of one campaign. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/user.h"
#include "campaign/describe.h"
#include "config/options.h"
#include "config/recall.h"
#include "health/stop-note.h"
#include "host/textfile.h"
#include "launch.h"
#include "state/layout.h"
#include "target/runners.h"

typedef enum Mode {
    MODE_ATTEMPT,
    MODE_LIMITS,
    MODE_STOP,
} Mode;

static const char help[] =
    "Usage: fuzz-launch [OPTION]... INSTANCE [-- COMMAND...]\n"
    "Run one attempt of a campaign, with the engine's output on stdout.\n"
    "\n"
    "      --unit           run as fuzz@INSTANCE.service, or for it\n"
    "      --existing       create no campaign if the instance has no live one\n"
    "      --limits         only print the millicores, bytes and tasks that it may use\n"
    "      --stop           end the campaign that no launcher has, and clear up after it\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, Mode *mode, Launch *launch) {
    enum {
        OPTION_UNIT = OPTION_FIRST,
        OPTION_EXISTING,
        OPTION_LIMITS,
        OPTION_STOP,
    };
    static const struct option table[] = {
        { "unit", no_argument, NULL, OPTION_UNIT },
        { "existing", no_argument, NULL, OPTION_EXISTING },
        { "limits", no_argument, NULL, OPTION_LIMITS },
        { "stop", no_argument, NULL, OPTION_STOP },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_UNIT)
            launch->supervised = true;
        else if (option == OPTION_EXISTING)
            launch->existing = true;
        else if (option == OPTION_LIMITS || option == OPTION_STOP)
            *mode = option == OPTION_STOP ? MODE_STOP : MODE_LIMITS;
        else if (!cli_config_option(option, &launch->choice))
            return cli_standard_option(option, help);

    if (optind == argc)
        return cli_usage("name an instance, such as a target");
    if (launch->supervised && launch->choice.scope == SCOPE_AUTO)
        return cli_usage("--unit needs --system or --user");
    launch->instance = argv[optind];
    strv_add_array(&launch->command, (const char *const *) argv + optind + 1);
    launch->target_name = instance_target(launch->instance);
    if (launch->target_name || *mode != MODE_ATTEMPT)
        return launch->target_name ? CLI_CONTINUE : EXIT_SUCCESS;
    return cli_fail(EXIT_CONFIG,
                    "'%s' is neither TARGET nor TARGET:SUFFIX; for a target, use " TARGET_NAME_FORM,
                    launch->instance);
}

static int refuse(Launch *launch, int status) {
    launch_notify(launch, false, launch->error.message);
    return cli_fail(status, "%s", launch->error.message);
}

static int load_config(Launch *launch) {
    const int r = config_load(&launch->choice, &launch->config, &launch->error);
    if (r == 0)
        launch->config_changed_at = file_changed_at(launch->config.path);
    return r;
}

/* Returns 1 and fills launch->campaign if the instance has a live one. */
static int find_live(Launch *launch) {
    const int r = campaign_get_by_instance(launch->db, launch->instance, &launch->campaign);
    if (r == 0 && !state_is_final(launch->campaign.state))
        return 1;
    campaign_done(&launch->campaign);
    return r == -ENOENT ? 0 : launch_db(launch, r);
}

static int create_campaign(Launch *launch) {
    const Settings nothing = settings_empty();
    AUTO_FREE char *user = user_name();
    int64_t id;

    int r = launch_find_target(launch);
    if (r < 0)
        return r;
    const NewCampaign wanted = { .target = launch->target_name,
                                 .instance = launch->instance,
                                 .runner = runner_name(launch->target.runner),
                                 .supervised = launch->supervised,
                                 .overrides = &nothing,
                                 .settings = &launch->target.settings,
                                 .until = ABSENT,
                                 .command = &launch->command,
                                 .actor = launch->supervised ? "systemd" : user };
    r = campaign_create(launch->db, &wanted, &id);
    return r < 0 && r != -EEXIST ? launch_db(launch, r) : find_live(launch);
}

static int lock_campaign(Launch *launch) {
    const int64_t id = launch->campaign.id;
    AUTO_FREE char *directory = layout_campaign(launch->config.state, id, "");
    AUTO_FREE char *bell = layout_campaign(launch->config.state, id, CAMPAIGN_BELL);

    int r = directory_make(directory, 0770);
    if (r == 0 && (launch->lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        r = negative_errno();
    if (r == 0 && flock(launch->lock, LOCK_EX | LOCK_NB) < 0)
        return error_set(&launch->error, -EALREADY, "campaign %" PRId64 " already has a launcher", id);
    launch->bell = r < 0 ? r : bell_open(bell);
    if (launch->bell < 0)
        return error_set(&launch->error, launch->bell,
                         "cannot write in %s: %m; give this user access, or set state:", directory);

    AUTO_FREE char *name = layout_campaign(launch->config.state, id, CAMPAIGN_TARGET);
    if (access(name, F_OK) < 0)
        (void) file_replace(name, launch->target_name, strlen(launch->target_name), 0660);
    launch->runner = runner_find(launch->campaign.runner);
    launch->run = run_new(&launch->config, launch->target_name, xasprintf("%" PRId64, id), TAKE(directory));
    launch->run.instance = launch->supervised ? launch->instance : NULL;
    launch->run.lenient = !launch->supervised;
    launch->relay.origin = (EventOrigin){ launch->target_name, id, ABSENT };
    launch->turn_counted_until = time_monotonic();
    return launch_refresh(launch);
}

static void clear_if_ended(const Launch *launch) {
    AUTO_FREE char *bell = layout_campaign(launch->config.state, launch->campaign.id, CAMPAIGN_BELL);
    AUTO_FREE char *tmp = layout_campaign(launch->config.state, launch->campaign.id, CAMPAIGN_TMP);

    if (!state_is_final(launch->campaign.state))
        return;
    /* An attempt that a restored database does not know has not removed it. */
    (void) directory_remove(tmp);
    (void) unlink(bell);
    stop_note_remove(&launch->config, launch->instance);
}

/* Whoever has just started a campaign is there to read of a fault that will not go by itself. */
static bool may_pass(const Launch *launch, int r) {
    if (r == DB_REJECTED || r == -EALREADY)
        return false;
    return db_error_is_passing(r) || r == DB_GONE || launch->campaign.claimed || launch_is_restart(launch);
}

static int exit_status(Launch *launch, int r) {
    const Campaign *campaign = &launch->campaign;

    if (r < 0 && may_pass(launch, r))
        return outlast_state(launch, r);
    if (r < 0) {
        const int status = refuse(launch, r == -EALREADY ? EXIT_FAILURE : EXIT_CONFIG);
        const Error why = launch->error;
        if (r != -EALREADY && campaign->id > 0)
            (void) settle_idle(launch, REASON_START_FAILED, why.message);
        return status;
    }

    clear_if_ended(launch);
    if (campaign->exit_reason == REASON_START_FAILED) {
        (void) error_set(&launch->error, -EINVAL, "%s", campaign->detail ?: "it could not start");
        return refuse(launch, EXIT_CONFIG);
    }
    launch_notify(launch, true, NULL);
    if (campaign->state != STATE_FAILED)
        return campaign->state == STATE_COMPLETED ? EXIT_SUCCESS : EXIT_AGAIN;
    AUTO_FREE char *note = campaign_note(campaign);
    return launch->supervised
               ? cli_fail(EXIT_FAILURE, "campaign %" PRId64 " has failed: %s", campaign->id, note)
               : EXIT_FAILURE;
}

static int wait_and_run(Launch *launch) {
    Result result = { 0 };

    launch->steering.tries_otherwise = false;
    const int r = queue_wait(launch);
    if (r <= 0)
        return r;
    return attempt_run(launch, &result) ?: settle_attempt(launch, &result);
}

static int attempt(Launch *launch) {
    if (launch->supervised)
        config_remember(&launch->config);
    int r = lock_campaign(launch);
    if (r == 0 && !launch->campaign.claimed)
        textfile_remove_instance(&launch->config, launch->instance);
    if (r == 0)
        r = settle_orphan(launch) ?: wait_and_run(launch);
    /* Whoever has started the unit is still waiting to hear whether the target runs at all. */
    while (r == 0 && launch->steering.tries_otherwise && !launch->ready)
        r = wait_and_run(launch);
    return r;
}

/* For an instance with no live campaign: whether the last launcher had ended it before it was killed. If
 * there is none at all, the state has been emptied, and the unit goes on with a new one. */
static bool is_over(Launch *launch) {
    CLEANUP(campaign_done) Campaign last = { 0 };

    return launch->existing || (launch_is_restart(launch) &&
                                (stop_note_exists(&launch->config, launch->instance) ||
                                 campaign_get_by_instance(launch->db, launch->instance, &last) != -ENOENT));
}

static int run_attempt(Launch *launch) {
    relay_open(&launch->relay);
    if (load_config(launch) < 0)
        return launch->existing || launch_is_restart(launch) ? outlast_config(launch)
                                                             : refuse(launch, EXIT_CONFIG);

    /* A start undoes a stop that is not yet recorded. */
    if (!launch->existing && stop_note_exists(&launch->config, launch->instance) &&
        !launch_is_restart(launch))
        stop_note_remove(&launch->config, launch->instance);

    int r = db_open(launch->config.state, DB_CREATE, &launch->db, &launch->error);
    if (r == 0)
        r = find_live(launch);
    if (r == 0 && is_over(launch)) {
        launch_notify(launch, true, "completed");
        return EXIT_SUCCESS;
    }
    if (r == 0)
        r = create_campaign(launch);
    if (r < 0 && !launch_is_restart(launch) && launch->supervised)
        return refuse(launch, db_error_is_passing(r) ? EXIT_FAILURE : EXIT_CONFIG);
    return exit_status(launch, r <= 0 ? r : attempt(launch));
}

/* Prints nothing for a container, which Docker limits, nor on an error, which the attempt reports. */
static int run_limits(Launch *launch) {
    const Settings *settings = &launch->target.settings;

    launch->supervised = true;
    if (load_config(launch) == 0 &&
        db_open(launch->config.state, DB_READ, &launch->db, &launch->error) == 0 && find_live(launch) >= 0 &&
        launch_find_target(launch) == 0 && runner_of(&launch->target)->needs_unit_limits &&
        launch_check_limits(launch) == 0)
        (void) printf("%" PRId64 " %" PRId64 " %" PRId64 "\n", settings->millicores, settings->memory,
                      settings->tasks);
    return EXIT_SUCCESS;
}

static int run_stop(Launch *launch) {
    if (config_load_or_recall(&launch->choice, &launch->config, &launch->error) < 0)
        return refuse(launch, EXIT_CONFIG);

    int r = db_open(launch->config.state, DB_WRITE, &launch->db, &launch->error);
    if (r == 0)
        r = find_live(launch);
    launch->signalled = launch_stop_reason(launch);
    launch_read_stop_note(launch);
    const bool is_wanted =
        launch->stopped_by || launch->campaign.request == REQUEST_STOP || !launch->supervised;
    /* One that no launcher has claimed was written for the unit's next start. */
    const bool ends = r > 0 && (is_wanted || (launch->campaign.claimed && !launch_was_refused(launch)));
    if (ends) {
        launch->relay.broken = true;
        r = lock_campaign(launch);
        if (r == 0)
            r = settle_orphan(launch);
        if (r == 0)
            r = settle_idle(launch, launch_intent(launch), NULL);
        clear_if_ended(launch);
    }
    if (r == -EALREADY)
        return EXIT_SUCCESS;
    textfile_remove_instance(&launch->config, launch->instance);
    if (r >= 0 || r == -ENOENT) {
        stop_note_remove(&launch->config, launch->instance);
        return EXIT_SUCCESS;
    }
    if (launch->signalled == REASON_STOPPED && (ends || !launch_was_refused(launch)))
        outlast_note_stop(launch);
    return refuse(launch, EXIT_FAILURE);
}

int main(int argc, char **argv) {
    static int (*const modes[])(Launch *) = {
        [MODE_ATTEMPT] = run_attempt,
        [MODE_LIMITS] = run_limits,
        [MODE_STOP] = run_stop,
    };
    CLEANUP(launch_done) Launch launch = {
        .bell = -1, .lock = -1, .run.output = -1, .signals = signals_open(true)
    };
    Mode mode = MODE_ATTEMPT;

    const int status = options_parse(argc, argv, &mode, &launch);
    return cli_exit(status == CLI_CONTINUE ? modes[mode](&launch) : status);
}
