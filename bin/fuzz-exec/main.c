/* fuzz-exec(1): run a target once on given inputs, as its campaign would. */
#include <inttypes.h>

#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "campaign/resolve.h"
#include "check.h"
#include "config/options.h"
#include "copies.h"
#include "debug.h"
#include "fuzzwatch/fuzzwatch.h"
#include "merge.h"
#include "owner.h"
#include "replay.h"
#include "state/staging.h"
#include "substitute.h"
#include "target/kept.h"
#include "target/runners.h"
#include "target/variant.h"

typedef struct Exec {
    ConfigChoice choice;
    int64_t budget;
    int64_t build;       /* 0 for the newest */
    const char *variant; /* NULL for the main one */
    char *program;       /* these three are absolute, and NULL unless given */
    char *directory;
    char *clone;
    char *image;
    bool gdb;
    Strv gdb_commands;
    Settings overrides;
    bool helper;
    bool check;
    bool print;
    Merge merge;
    char **arguments;
    int64_t input_count;

    Config config;
    Campaign campaign;
    Target target;
    Staging staging;
    Run run;
} Exec;

static const char help[] =
    "Usage: fuzz-exec [OPTION]... TARGET|ID INPUT...\n"
    "Run a target on files and directories of inputs, with its campaign's environment and confinement.\n"
    "\n"
    "      --budget DURATION\n"
    "                       call it hung after so much scheduled time\n"
    "      --build N        run that one of the builds that fuzz-update has kept\n"
    "      --variant NAME   run that variant of the target, and not its main one\n"
    "      --with PROGRAM   run that program in place of the target's\n"
    "      --image IMAGE    run that image in place of the target's\n"
    "      --directory DIR  run a native target there\n"
    "      --gdb            run one input under gdb, which stops at the failure\n"
    "      --ex COMMAND     with --gdb: give it these commands, and not 'run' and 'backtrace'\n"
    "      --env NAME=VALUE set a variable for the target\n"
    "      --helper         give a container only the helpers' share of the CPUs\n"
    "      --check          say of each file that standard input names whether it fails\n"
    "      --merge DIR      copy to DIR those inputs that the engine's minimiser keeps\n"
    "      --base DIR       with --merge: keep only what adds to the inputs in DIR\n"
    "      --failures DIR   with --merge: copy to DIR the inputs that fail\n"
    "      --print          only print a command that does the same without fuzzpipe\n"
    "      --clone DIR      with --print: for someone at the top of a clone of that checkout\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static void exec_done(Exec *exec) {
    run_done(&exec->run);
    staging_done(&exec->staging);
    target_done(&exec->target);
    campaign_done(&exec->campaign);
    config_done(&exec->config);
    settings_done(&exec->overrides);
    strv_done(&exec->gdb_commands);
    free(exec->program);
    free(exec->directory);
    free(exec->clone);
}

static int options_parse(int argc, char **argv, Exec *exec) {
    enum {
        OPTION_BUDGET = OPTION_FIRST,
        OPTION_BUILD,
        OPTION_VARIANT,
        OPTION_ENV,
        OPTION_HELPER,
        OPTION_CHECK,
        OPTION_MERGE,
        OPTION_BASE,
        OPTION_FAILURES,
        OPTION_PRINT,
        OPTION_WITH,
        OPTION_IMAGE,
        OPTION_DIRECTORY,
        OPTION_CLONE,
        OPTION_GDB,
        OPTION_EX,
    };
    static const struct option table[] = {
        { "budget", required_argument, NULL, OPTION_BUDGET },
        { "build", required_argument, NULL, OPTION_BUILD },
        { "variant", required_argument, NULL, OPTION_VARIANT },
        { "env", required_argument, NULL, OPTION_ENV },
        { "helper", no_argument, NULL, OPTION_HELPER },
        { "check", no_argument, NULL, OPTION_CHECK },
        { "merge", required_argument, NULL, OPTION_MERGE },
        { "base", required_argument, NULL, OPTION_BASE },
        { "failures", required_argument, NULL, OPTION_FAILURES },
        { "print", no_argument, NULL, OPTION_PRINT },
        { "with", required_argument, NULL, OPTION_WITH },
        { "image", required_argument, NULL, OPTION_IMAGE },
        { "directory", required_argument, NULL, OPTION_DIRECTORY },
        { "clone", required_argument, NULL, OPTION_CLONE },
        { "gdb", no_argument, NULL, OPTION_GDB },
        { "ex", required_argument, NULL, OPTION_EX },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };
    Error error;

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_BUDGET) {
            if (parse_duration(optarg, &exec->budget) < 0 || exec->budget < FUZZWATCH_BUDGET_MIN)
                return cli_usage("--budget cannot be '%s'; write a time from 250ms, like 10s", optarg);
        } else if (option == OPTION_BUILD) {
            if (parse_integer(optarg, 1, INT32_MAX, &exec->build) < 0)
                return cli_usage("--build cannot be '%s'; write a number from 'fuzz-update --list'", optarg);
        } else if (option == OPTION_ENV) {
            if (settings_set(&exec->overrides, "env", optarg, &error) < 0)
                return cli_usage("%s", error.message);
        } else if (option == OPTION_VARIANT)
            exec->variant = optarg;
        else if (option == OPTION_HELPER)
            exec->helper = true;
        else if (option == OPTION_CHECK)
            exec->check = true;
        else if (option == OPTION_MERGE)
            exec->merge.into = optarg;
        else if (option == OPTION_BASE)
            exec->merge.base = optarg;
        else if (option == OPTION_FAILURES)
            exec->merge.failures = optarg;
        else if (option == OPTION_PRINT)
            exec->print = true;
        else if (option == OPTION_WITH)
            str_replace(&exec->program, path_absolute(optarg));
        else if (option == OPTION_IMAGE)
            exec->image = optarg;
        else if (option == OPTION_DIRECTORY)
            str_replace(&exec->directory, path_absolute(optarg));
        else if (option == OPTION_CLONE)
            str_replace(&exec->clone, path_absolute(optarg));
        else if (option == OPTION_GDB)
            exec->gdb = true;
        else if (option == OPTION_EX)
            strv_add(&exec->gdb_commands, optarg);
        else if (!cli_config_option(option, &exec->choice))
            return cli_standard_option(option, help);

    const bool takes_inputs = !exec->print && !exec->check;
    if (takes_inputs ? argc - optind < 2 : argc - optind != 1)
        return cli_usage("name a target or a campaign's id%s",
                         takes_inputs ? ", and at least one input" : "");
    if (exec->print + exec->check + exec->gdb + (exec->merge.into != NULL) > 1)
        return cli_usage("--print, --check and --merge do not go together, nor with --gdb");
    if ((exec->build > 0) + (exec->program != NULL) + (exec->image != NULL) > 1)
        return cli_usage("--build, --with and --image do not go together");
    if ((exec->clone && !exec->print) || (exec->gdb_commands.count > 0 && !exec->gdb))
        return cli_usage("--clone needs --print, and --ex needs --gdb");
    if (!exec->merge.into && (exec->merge.base || exec->merge.failures))
        return cli_usage("--base and --failures need --merge");
    exec->arguments = argv + optind;
    return CLI_CONTINUE;
}

static int use_kept_build(Target *target, const Config *config, int64_t number, Error *error) {
    CLEANUP(kept_list_done) KeptList found = kept_find(config->state, target->name, number);
    const char *variant = found.count > 0 ? kept_variant(config, found.items) : NULL;

    if (variant && !streq_or_null(variant, target->variant))
        return error_set(error, -ENOENT,
                         "build %" PRId64
                         " of %s is of the variant %s, which %s; 'fuzz-update --list' shows them",
                         number, target->name, variant,
                         target_variant_named(target, variant) ? "you did not ask for" : "it no longer has");
    if (found.count > 0 && runner_of(target)->use_build(target, found.items))
        return 0;
    return error_set(error, -ENOENT, "no build %" PRId64 " of %s is kept; 'fuzz-update --list' shows them",
                     number, target->name);
}

static int use_variant(Exec *exec, Error *error) {
    int r = target_use_variant(&exec->target, exec->variant, error);
    if (r == 0 && exec->program)
        r = target_substitute(&exec->target, exec->program, error);
    if (r < 0 || exec->target.problem)
        return r < 0 ? r : error_set(error, -EINVAL, "%s", exec->target.problem);
    return 0;
}

static int find_target(Exec *exec) {
    AUTO_DB Db *db = NULL;
    Error error;

    int r = db_open(exec->config.state, DB_READ, &db, &error);
    if (r == 0)
        r = campaign_resolve_build(&exec->config, db, exec->arguments[0],
                                   exec->program ? BUILD_OF_CALLER : exec->build, &exec->campaign,
                                   &exec->target, &error);
    if (r == 0)
        r = use_variant(exec, &error);
    if (r == 0 && exec->build > 0)
        r = use_kept_build(&exec->target, &exec->config, exec->build, &error);
    if (r < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    if (exec->image &&
        (target_program(&exec->target) ||
         !runner_of(&exec->target)->use_build(&exec->target, &(KeptBuild){ .digest = exec->image })))
        return cli_usage("%s runs in no container, so it takes --with and not --image", exec->target.name);
    if (exec->directory)
        str_replace(&exec->target.directory, TAKE(exec->directory));
    env_merge(&exec->target.settings.env, &exec->overrides.env);
    if (exec->gdb)
        debug_set_variables(&exec->target.settings.env);
    return EXIT_SUCCESS;
}

static int prepare(Exec *exec) {
    Owner owner = { geteuid(), getegid() };
    Run *run = &exec->run;
    Error error;

    if (!exec->print && !exec->merge.into &&
        owner_of_replay(&exec->config, &exec->target, &owner, &error) < 0)
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
    const bool is_other = owner.uid != geteuid();
    int r = staging_open_as_reader(exec->config.state, "replay", &exec->staging);
    if (r == 0 && is_other && fchown(exec->staging.lock, owner.uid, owner.gid) < 0)
        r = negative_errno();
    if (r < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot make a directory in %s: %s", exec->config.state,
                        strerror(-r));
    *run = run_new(&exec->config, exec->target.name, xstrdup(path_basename(exec->staging.path)),
                   xstrdup(exec->staging.path));
    run->target = &exec->target;
    run->engine = engine_of(&exec->target);
    run->lenient = !exec->campaign.supervised || exec->print;
    run->untraced = exec->print;
    run->clone = exec->clone;
    /* Triage replays by the thousand, and unlike a person it does not mind the output of a false start. */
    run->unprobed = verdict_inherited_fd() >= 0 && !exec->merge.into;
    run->replay_millicores = exec->helper
                                 ? MIN(budget_helpers(&exec->config) / budget_helper_count(&exec->config),
                                       exec->target.settings.millicores)
                                 : 0;

    run->purpose = exec->merge.into ? PURPOSE_MERGE : PURPOSE_REPLAY;
    if (exec->merge.into && !run->engine->can_merge)
        return cli_fail(EXIT_CONFIG, "%s runs on the engine %s, which has no minimiser", exec->target.name,
                        engine_name(exec->target.engine));

    if (exec->print)
        strv_add(&run->inputs, "input");
    exec->input_count = copies_add(run, exec->arguments + 1, owner, &error);
    if (exec->gdb && exec->input_count >= 0 && (exec->input_count != 1 || run->purpose != PURPOSE_REPLAY))
        return cli_usage("--gdb runs one file");
    if (exec->input_count < 0 ||
        (is_other && owner_switch_to(owner, &exec->config, &exec->target, &error) < 0) ||
        (exec->gdb && debug_prepare(run, &exec->gdb_commands, &error) < 0) ||
        (!exec->check && (exec->merge.into ? merge_prepare_run(run, &error)
                                           : runner_of(&exec->target)->check(run, false, &error)) < 0))
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
    if (exec->input_count == 0 && exec->arguments[1])
        return cli_fail(EXIT_CANNOT_RUN, "%s holds no input", exec->arguments[1]);
    return EXIT_SUCCESS;
}

static RunVerdict replay(Exec *exec, int signals) {
    Run *run = &exec->run;

    STRV_FOREACH (warning, &run->warnings)
        log_warning("%s", warning);
    if (exec->gdb)
        return verdict_of_status(debug_run(run, signals));
    if (exec->check)
        return verdict_of_status(check_run(run, exec->budget, signals));
    if (exec->merge.into)
        return verdict_of_status(merge_run(&exec->merge, run, exec->budget, signals));
    return replay_run(run, exec->budget ?: MIN(run->setup.timeout * exec->input_count, DAY), signals).verdict;
}

static RunVerdict print_command(const Run *run) {
    AUTO_FREE char *command = runner_of(run->target)->plain_command(run);
    (void) puts(command);
    return verdict_of_status(EXIT_SUCCESS);
}

static int run(Exec *exec) {
    AUTO_CLOSE int verdict_fd = verdict_inherited_fd();
    AUTO_CLOSE int signals = signals_open(true);
    if (verdict_fd >= 0)
        watch_accept_hung_signal();

    int status = cli_config_load(&exec->choice, &exec->config);
    if (status == EXIT_SUCCESS)
        status = find_target(exec);
    if (status == EXIT_SUCCESS)
        status = prepare(exec);
    RunVerdict verdict = { VERDICT_CANNOT_RUN, status };
    if (status == EXIT_SUCCESS)
        verdict = exec->print ? print_command(&exec->run) : replay(exec, signals);
    if (verdict_fd >= 0)
        verdict_write(verdict_fd, verdict);
    return verdict.status;
}

int main(int argc, char **argv) {
    CLEANUP(exec_done) Exec exec = { .run.output = -1 };
    const int status = options_parse(argc, argv, &exec);
    return cli_exit(status == CLI_CONTINUE ? run(&exec) : status);
}
