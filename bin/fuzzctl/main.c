/* fuzzctl(1): the front door. A verb that another program owns is handed to it. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/user.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "options.h"
#include "process/spawn.h"

typedef struct Verb {
    const char *name;
    int (*run)(Call *call);
    unsigned takes;
    const char *program; /* that owns it */
    const char *argument;
} Verb;

static int verb_help(Call *call);

static const Verb verbs[] = {
    { "run", verb_run, TAKES_SETTINGS | TAKES_JSON | TAKES_ACTOR | TAKES_GATE, NULL, NULL },
    { "start", verb_start, TAKES_SETTINGS | TAKES_JSON | TAKES_ACTOR | TAKES_ALL | TAKES_UNLESS_LIVE, NULL,
      NULL },
    { "stop", verb_stop, TAKES_JSON | TAKES_ACTOR | TAKES_ALL, NULL, NULL },
    { "pause", verb_pause, TAKES_JSON | TAKES_ACTOR | TAKES_ALL, NULL, NULL },
    { "resume", verb_resume, TAKES_JSON | TAKES_ACTOR | TAKES_ALL, NULL, NULL },
    { "status", verb_status, TAKES_JSON, NULL, NULL },
    { "logs", verb_logs, TAKES_FOLLOW, NULL, NULL },
    { "repro", verb_repro, TAKES_JSON | TAKES_DEBUGGING, NULL, NULL },
    { "triage", verb_triage, 0, NULL, NULL },
    { "corpus", verb_corpus, TAKES_SUBVERB | TAKES_JSON | TAKES_ALL | TAKES_IF_DUE, NULL, NULL },
    { "coverage", .program = "fuzz-coverage" },
    { "help", verb_help, 0, NULL, NULL },
    { "bugs", .program = "campaign-db", "bugs" },
    { "bug", .program = "campaign-db", "bug" },
    { "init", .program = "fuzz-init" },
    { "doctor", .program = "fuzz-doctor" },
    { "update", .program = "fuzz-update" },
    { "targets", .program = "fuzz-targets" },
    { "schedules", .program = "fuzz-schedule", "list" },
    { "list", .program = "campaign-db", "list" },
    { "show", .program = "campaign-db", "show" },
    { "crashes", .program = "campaign-db", "crashes" },
    { "history", .program = "campaign-db", "history" },
    { "compare", .program = "campaign-db", "compare" },
    { "events", .program = "campaign-db", "events" },
    { "metrics", .program = "campaign-db", "metrics" },
    { "backup", .program = "campaign-db", "backup" },
    { "restore", .program = "campaign-db", "restore" },
    { "state", .program = "fuzz-state" },
};

/* The actions of the verb bug that campaign-db does not own. */
static const Verb bug_actions[] = {
    { "bisect", .program = "fuzz-bisect" },
    { "file", .program = "fuzz-tracker" },
};

static void call_done(Call *call) {
    settings_done(&call->overrides);
    free(call->actor);
    strv_done(&call->arguments);
    config_done(&call->config);
    db_closep(&call->control.db);
    manager_closep(&call->control.manager);
}

int call_load(Call *call) {
    call->actor = call->actor ?: user_name();
    call->control.choice = &call->choice;
    call->control.config = &call->config;
    call->control.actor = call->actor;
    return call->config.path ? EXIT_SUCCESS : cli_config_load_directories(&call->choice, &call->config);
}

int call_connect(Call *call, DbAccess access, Error *error) {
    const int r = db_open(call->config.state, access, &call->control.db, error);
    /* Then there is nothing to write to either. */
    return r == -ENOENT && access == DB_WRITE ? db_open(call->config.state, DB_READ, &call->control.db, error)
                                              : r;
}

int call_open(Call *call, DbAccess access) {
    Error error;
    const int status = call_load(call);
    if (status != EXIT_SUCCESS)
        return status;

    const int r = call_connect(call, access, &error);
    if (r < 0)
        return cli_fail(access == DB_CREATE && !db_error_is_passing(r) ? EXIT_CONFIG : EXIT_FAILURE, "%s",
                        error.message);
    return EXIT_SUCCESS;
}

int call_fail(const Call *call) {
    return cli_fail(EXIT_FAILURE, "%s", db_message(call->control.db));
}

void call_report(const Call *call, const Campaign *campaign) {
    AUTO_FREE char *text = campaign_describe(campaign);
    if (call->json)
        output_json(campaign_to_json(campaign));
    else
        output_line("Campaign %" PRId64 " of %s is %s", campaign->id, campaign->target, text);
    (void) fflush(stdout);
}

Strv call_sibling(const Call *call, const char *program) {
    Strv argv = { 0 };
    strv_take(&argv, process_sibling(program));
    cli_config_forward(&call->choice, &argv);
    return argv;
}

int call_find_targets(const Call *call, TargetList *list) {
    Error error;

    if (call->all && target_list(&call->config, list, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    if (call->all && !call->if_due && list->count == 0)
        return cli_fail(EXIT_CONFIG, "there are no targets; add sources: or targets: to %s",
                        call->config.path);
    STRV_FOREACH (warning, &list->warnings)
        log_warning("%s", warning);

    STRV_FOREACH (name, &call->arguments) {
        list->items = xreallocarray(list->items, list->count + 1, sizeof *list->items);
        list->items[list->count] = (Target){ 0 };
        if (target_find(&call->config, name, &list->items[list->count], &error) < 0)
            return cli_fail(EXIT_CONFIG, "%s", error.message);
        list->count++;
    }
    return EXIT_SUCCESS;
}

static int hand_over(const Verb *verb, const Call *call, char **arguments) {
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling(verb->program));
    if (verb->argument)
        strv_add(&argv, verb->argument);
    cli_config_forward(&call->choice, &argv);
    if (call->json)
        strv_add(&argv, "--json");
    strv_add_array(&argv, (const char *const *) arguments);
    (void) execvp(argv.items[0], argv.items);
    return cli_fail(EXIT_FAILURE, "cannot run %s: %m", argv.items[0]);
}

static int dispatch(int argc, char **argv, Call *call) {
    CLEANUP(strv_done) Strv names = { 0 };

    for (const Verb *action = bug_actions; action < bug_actions + ARRAY_SIZE(bug_actions); action++)
        if (argc > 1 && streq(argv[0], "bug") && streq(argv[1], action->name))
            return hand_over(action, call, argv + 2);
    for (const Verb *verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++) {
        strv_add(&names, verb->name);
        if (!streq(verb->name, argv[0]))
            continue;
        if (verb->program)
            return hand_over(verb, call, argv + 1);
        const int status = options_parse_verb(argc, argv, verb->takes, call);
        return status == CLI_CONTINUE ? verb->run(call) : status;
    }
    return cli_usage("unknown verb '%s'%s", argv[0], text_suggest(argv[0], &names).text);
}

/* "help VERB..." is "VERB... --help". */
static int verb_help(Call *call) {
    CLEANUP(strv_done) Strv words = { 0 };

    strv_extend(&words, &call->arguments);
    if (words.count == 0)
        strv_add(&words, "help");
    strv_add(&words, "--help");
    return dispatch((int) words.count, words.items, call);
}

int main(int argc, char **argv) {
    CLEANUP(call_done) Call call = { .overrides = settings_empty(), .until = ABSENT };
    const int status = options_parse_front(argc, argv, &call);
    return cli_exit(status == CLI_CONTINUE ? dispatch(argc - optind, argv + optind, &call) : status);
}
