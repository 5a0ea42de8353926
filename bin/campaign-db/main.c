/* campaign-db(1): events into the database, and answers out of it. */
#include "base/target-name.h"
#include "base/text.h"
#include "db/bug.h"
#include "verbs.h"

enum {
    OPTION_JSON = OPTION_FIRST,
    OPTION_TARGET,
    OPTION_CAMPAIGN,
    OPTION_STATE,
    OPTION_LIMIT,
    OPTION_PUBLISH,
    OPTION_FOLLOW,
    OPTION_STATUS,
    OPTION_SARIF,
    OPTION_SORT,
    OPTION_FULL,
};

#define TAKES(option) (1U << (OPTION_##option - OPTION_FIRST))

typedef struct Verb {
    const char *name;
    int (*run)(Call *call);
    int min_arguments, max_arguments;
    const char *arguments;
    unsigned options;
} Verb;

static const Verb verbs[] = {
    { "ingest", verb_ingest, 0, 16, "up to 16 files", TAKES(TARGET) | TAKES(CAMPAIGN) },
    { "list", verb_list, 0, 1, "a target, or nothing",
      TAKES(JSON) | TAKES(TARGET) | TAKES(STATE) | TAKES(LIMIT) },
    { "show", verb_show, 1, 1, "a campaign's id, or a target", TAKES(JSON) },
    { "crashes", verb_crashes, 0, 1, "a campaign's id, a target, or nothing",
      TAKES(JSON) | TAKES(TARGET) | TAKES(CAMPAIGN) | TAKES(LIMIT) },
    { "bugs", verb_bugs, 0, 1, "a target, or nothing",
      TAKES(JSON) | TAKES(TARGET) | TAKES(STATUS) | TAKES(SARIF) | TAKES(SORT) | TAKES(LIMIT) },
    { "bug", verb_bug, 2, BUG_ARGUMENTS_MAX, "an action, such as show, and a bug's id",
      TAKES(JSON) | TAKES(FULL) },
    { "history", verb_history, 1, 1, "a target", TAKES(JSON) | TAKES(LIMIT) },
    { "compare", verb_compare, 2, 2, "two campaigns' ids", TAKES(JSON) },
    { "events", verb_events, 1, 1, "a campaign's id, or a target", TAKES(JSON) | TAKES(LIMIT) },
    { "metrics", verb_metrics, 0, 0, "no arguments", TAKES(PUBLISH) | TAKES(FOLLOW) },
    { "backup", verb_backup, 1, 1, "a file", 0 },
    { "restore", verb_restore, 1, 1, "a file", 0 },
};

static const char help[] =
    "Usage: campaign-db VERB [OPTION]... [ARGUMENT]...\n"
    "Keep and query the record of campaigns.\n"
    "\n"
    "  ingest [FILE]...     store events, from standard input by default\n"
    "  list [TARGET]        list campaigns, the newest first\n"
    "  show ID|TARGET       show one, with its attempts and findings\n"
    "  crashes [ID|TARGET]  list artifacts, the newest first\n"
    "  bugs [TARGET]        list bugs\n"
    "  bug show|ignore|fix|reopen BUG\n"
    "  bug report BUG URL   mark it as reported there\n"
    "  bug merge BUG OTHER...\n"
    "  bug split BUG EXAMPLE...\n"
    "  bug export BUG DIR   write a bundle for the project's tracker\n"
    "  bug bisect|file BUG  through fuzzctl: find its commit; file it in a tracker\n"
    "  history TARGET       sum up a target's last 20 campaigns\n"
    "  compare ID ID        show how two differ\n"
    "  events ID|TARGET     list one's changes of state\n"
    "  metrics              print the metrics\n"
    "  backup FILE          copy the database, even while campaigns run\n"
    "  restore FILE         put such a copy in its place\n"
    "\n"
    "      --json           print one object a line\n"
    "      --target TARGET  only this target's; for ingest, that of events that name none\n"
    "      --campaign ID    the same for a campaign\n"
    "      --state STATE    list only campaigns in this state\n"
    "      --status STATUS  list only bugs that are new, reported, ignored or fixed\n"
    "      --sort KEY       list bugs by severity, as the table does, or by id, as JSON does\n"
    "      --full           show a bug's whole report, and all its examples\n"
    "      --sarif          print the bugs as SARIF\n"
    "      --limit N        list only the first N; of events, the last N\n"
    "      --publish        write the metrics to the textfile directory\n"
    "      --follow         and keep them up to date there\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static const struct option options[] = {
    { "json", no_argument, NULL, OPTION_JSON },
    { "target", required_argument, NULL, OPTION_TARGET },
    { "campaign", required_argument, NULL, OPTION_CAMPAIGN },
    { "state", required_argument, NULL, OPTION_STATE },
    { "limit", required_argument, NULL, OPTION_LIMIT },
    { "publish", no_argument, NULL, OPTION_PUBLISH },
    { "follow", no_argument, NULL, OPTION_FOLLOW },
    { "status", required_argument, NULL, OPTION_STATUS },
    { "sarif", no_argument, NULL, OPTION_SARIF },
    { "sort", required_argument, NULL, OPTION_SORT },
    { "full", no_argument, NULL, OPTION_FULL },
    CLI_CONFIG_OPTIONS,
    CLI_STANDARD_OPTIONS,
};

static void call_done(Call *call) {
    config_done(&call->config);
    db_closep(&call->db);
}

int call_fail(const Call *call) {
    return cli_fail(EXIT_FAILURE, "%s", db_message(call->db));
}

static int take_name(const char *option, const char *const *names, const char **ret_name) {
    CLEANUP(strv_done) Strv known = { 0 };

    for (const char *const *name = names; (*ret_name = *name); name++)
        if (strcasecmp(optarg, *name) == 0)
            return CLI_CONTINUE;
    strv_add_array(&known, names);
    AUTO_FREE char *all = strv_join(&known, ", ");
    return cli_usage("--%s cannot be '%s'; write one of %s", option, optarg, all);
}

static int take_option(Call *call, int option) {
    switch (option) {
    case OPTION_JSON:
        call->json = true;
        break;
    case OPTION_TARGET:
        call->target = optarg;
        if (!target_name_is_valid(optarg))
            return cli_usage("--target cannot be '%s'; use " TARGET_NAME_FORM, optarg);
        break;
    case OPTION_CAMPAIGN:
    case OPTION_LIMIT:
        if (parse_integer(optarg, 1, INT64_MAX, option == OPTION_LIMIT ? &call->limit : &call->campaign_id) <
            0)
            return cli_usage("--%s cannot be '%s'; write a whole number from 1",
                             options[option - OPTION_FIRST].name, optarg);
        break;
    case OPTION_STATE:
        return take_name("state", state_names, &call->state);
    case OPTION_STATUS:
        return take_name("status", bug_status_names, &call->status);
    case OPTION_SORT:
        return take_name("sort", bug_order_names, &call->sort);
    case OPTION_FULL:
        call->full = true;
        break;
    case OPTION_SARIF:
        call->sarif = true;
        break;
    case OPTION_FOLLOW:
    case OPTION_PUBLISH:
        call->follow |= option == OPTION_FOLLOW;
        call->publish = true;
        break;
    default:
        if (!cli_config_option(option, &call->choice))
            return cli_standard_option(option, help);
    }
    return CLI_CONTINUE;
}

static int find_verb(const char *name, const Verb **ret_verb) {
    CLEANUP(strv_done) Strv names = { 0 };
    for (const Verb *verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++) {
        *ret_verb = verb;
        if (streq(verb->name, name))
            return CLI_CONTINUE;
        strv_add(&names, verb->name);
    }
    return cli_usage("unknown verb '%s'%s", name, text_suggest(name, &names).text);
}

static int options_parse(int argc, char **argv, Call *call, const Verb **ret_verb) {
    unsigned given = 0;
    int status = CLI_CONTINUE;

    for (int option; status == CLI_CONTINUE && (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        status = take_option(call, option);
        given |= option >= OPTION_FIRST ? 1U << (option - OPTION_FIRST) : 0;
    }
    if (status == CLI_CONTINUE)
        status = optind < argc ? find_verb(argv[optind], ret_verb) : cli_usage("name a verb, such as list");
    if (status != CLI_CONTINUE)
        return status;

    const Verb *verb = *ret_verb;
    const int count = argc - optind - 1;
    if (given & ~verb->options)
        return cli_usage("%s takes no --%s", verb->name, options[__builtin_ctz(given & ~verb->options)].name);
    if (count < verb->min_arguments || count > verb->max_arguments)
        return cli_usage("%s takes %s", verb->name, verb->arguments);
    call->arguments = argv + optind + 1;
    return CLI_CONTINUE;
}

static int run(Call *call, const Verb *verb) {
    Error error;

    if (call->follow)
        return verb_follow_metrics(call);
    const int status = cli_config_load_directories(&call->choice, &call->config);
    if (status != EXIT_SUCCESS)
        return status;

    /* It must work where the database no longer opens. */
    if (verb->run == verb_restore)
        return verb_restore(call);
    if (db_open(call->config.state, verb->run == verb_ingest ? DB_CREATE : DB_READ, &call->db, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    return verb->run(call);
}

int main(int argc, char **argv) {
    CLEANUP(call_done) Call call = { .campaign_id = ABSENT, .limit = ABSENT };
    const Verb *verb = NULL;
    const int status = options_parse(argc, argv, &call, &verb);
    return cli_exit(status == CLI_CONTINUE ? run(&call, verb) : status);
}
