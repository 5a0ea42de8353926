#include "options.h"

#include "differential/dialect.h"
#include "until.h"

enum {
    OPTION_JSON = OPTION_FIRST,
    OPTION_BY,
    OPTION_ALL,
    OPTION_UNLESS_LIVE,
    OPTION_BUILD,
    OPTION_IF_DUE,
    OPTION_FOR,
    OPTION_UNTIL,
    OPTION_MODULES,
    OPTION_ENV,
    OPTION_VARIANT,
    OPTION_BASELINE,
    OPTION_NEW_ONLY,
    OPTION_WITH,
    OPTION_GDB,
    /* Then one for each row of setting_table. */
    OPTION_SETTING,
};

enum {
    OPTIONS_MAX = 64
};

static const char help[] =
    "Usage: fuzzctl VERB [OPTION]... [ARGUMENT]...\n"
    "Start, watch and stop fuzzing campaigns.\n"
    "\n"
    "  init PATH                           write a first configuration for what lies there\n"
    "  doctor [CHECK]...                   what would break on this host, and the cure\n"
    "  run TARGET|PATH [-- ARGUMENT...]    fuzz in the foreground; PATH is a binary, or a folder\n"
    "  start TARGET...|--all               start campaigns as units\n"
    "  stop|pause|resume TARGET...|ID...|--all\n"
    "  status [TARGET]...                  a line for each target\n"
    "  coverage [TARGET]                   what it reaches, and why it is stuck; see its --help\n"
    "  logs [-f] TARGET|ID                 the engine's output\n"
    "  repro BUG                           show a bug, and run its reproducer\n"
    "  bug bisect BUG                      find the commit that brought it; see its --help\n"
    "  bug file BUG                        file it in a tracker; see its --help\n"
    "  triage                              triage what waits, in the foreground\n"
    "  update TARGET...|--all              follow upstream and build; see 'fuzz-update --help'\n"
    "  corpus minimise TARGET...|--all     shrink a corpus and publish it, even while it runs\n"
    "  corpus import TARGET DIR|ARCHIVE    take in the inputs that add coverage\n"
    "  corpus export TARGET DIR            write a minimised corpus, named by content\n"
    "  state backup|restore ARCHIVE        all of the state directory, in one file\n"
    "  state repair                        mend the database, and record the artifacts on disk\n"
    "  targets, schedules                  what is configured\n"
    "  list, show, crashes, bugs, bug, history, compare, events, metrics, backup, restore\n"
    "                                      see 'campaign-db --help'\n"
    "  help [VERB]                         this help, or that of the verb\n"
    "\n"
    "For run and start:\n"
    "      --for DURATION   end after so much fuzzing; also --duration\n"
    "      --until TIME     end then: 08:00, 'Mon 08:00', '2027-01-04 08:00' or RFC 3339\n"
    "      --keep-going     spend no retry on a finding\n"
    "      --retries N      restarts after a crash\n"
    "      --cpus N         cores to reserve\n"
    "      --memory SIZE    memory to reserve\n"
    "      --tasks N        the most processes and threads\n"
    "      --priority N     1 to 10; 10 goes first\n"
    "      --slice DURATION take turns of this length with those that wait\n"
    "      --modules LIST   compare only these, by name or by key, such as A,B\n"
    "      --env NAME=VALUE set a variable for the target\n"
    "      --variant NAME   fuzz only with that variant of the target\n"
    "      --network        give the target the network\n"
    "      --sandbox=false  do not confine a native target\n"
    "      --stall DURATION restart an engine that has used no CPU for so long\n"
    "      --report-every DURATION\n"
    "                       restart an engine that has given no figures for so long\n"
    "      --build          first build the targets that are missing, without asking\n"
    "      --unless-live    start nothing for a target that has a live campaign\n"
    "\n"
    "For run:\n"
    "      --baseline PATH  fail only for a bug that this binary, or folder, does not have\n"
    "      --new-only       fail only for a bug that the state does not know\n"
    "\n"
    "For repro:\n"
    "      --gdb            stop at the failure in gdb\n"
    "      --with BINARY    run your own build\n"
    "\n"
    "      --all            every target, or every live campaign\n"
    "      --if-due         minimise only a corpus that has grown by a tenth\n"
    "      --by NAME        who to put on record, in place of you\n"
    "  -f, --follow         go on printing the log until the campaign ends\n"
    "      --json           print one object a line\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static const struct {
    struct option option;
    unsigned needs;
} own_options[] = {
    { { "json", no_argument, NULL, OPTION_JSON }, TAKES_JSON },
    { { "by", required_argument, NULL, OPTION_BY }, TAKES_ACTOR },
    { { "all", no_argument, NULL, OPTION_ALL }, TAKES_ALL },
    { { "unless-live", no_argument, NULL, OPTION_UNLESS_LIVE }, TAKES_UNLESS_LIVE },
    { { "build", no_argument, NULL, OPTION_BUILD }, TAKES_UNLESS_LIVE },
    { { "if-due", no_argument, NULL, OPTION_IF_DUE }, TAKES_IF_DUE },
    { { "follow", no_argument, NULL, 'f' }, TAKES_FOLLOW },
    { { "for", required_argument, NULL, OPTION_FOR }, TAKES_SETTINGS },
    { { "until", required_argument, NULL, OPTION_UNTIL }, TAKES_SETTINGS },
    { { "modules", required_argument, NULL, OPTION_MODULES }, TAKES_SETTINGS },
    { { "env", required_argument, NULL, OPTION_ENV }, TAKES_SETTINGS },
    { { "variant", required_argument, NULL, OPTION_VARIANT }, TAKES_SETTINGS },
    { { "baseline", required_argument, NULL, OPTION_BASELINE }, TAKES_GATE },
    { { "new-only", no_argument, NULL, OPTION_NEW_ONLY }, TAKES_GATE },
    { { "with", required_argument, NULL, OPTION_WITH }, TAKES_DEBUGGING },
    { { "gdb", no_argument, NULL, OPTION_GDB }, TAKES_DEBUGGING },
};

static const struct option common_options[] = { CLI_CONFIG_OPTIONS, CLI_STANDARD_OPTIONS };

static void fill_table(unsigned takes, struct option *table) {
    for (size_t i = 0; i < ARRAY_SIZE(own_options); i++)
        if (takes & own_options[i].needs)
            *table++ = own_options[i].option;
    for (int i = 0; (takes & TAKES_SETTINGS) && setting_table[i].key; i++)
        *table++ =
            (struct option){ setting_table[i].key,
                             setting_table[i].kind == SETTING_SWITCH ? optional_argument : required_argument,
                             NULL, OPTION_SETTING + i };
    for (size_t i = 0; i < ARRAY_SIZE(common_options); i++)
        *table++ = common_options[i];
}

static int take_setting(Call *call, const char *key, const char *value) {
    Error error;
    return settings_set(&call->overrides, key, value, &error) < 0 ? cli_usage("%s", error.message)
                                                                  : CLI_CONTINUE;
}

static void take_modules(Call *call, const char *list) {
    CLEANUP(strv_done) Strv modules = { 0 };

    module_list_split(list, &modules);
    if (modules.count == 1)
        log_warning("with only the module %s, nothing is compared; name two or more", modules.items[0]);
    env_set(&call->overrides.env, DIALECT_USUAL_VARIABLE, list);
}

static int take_option(Call *call, int option) {
    Error error;

    switch (option) {
    case OPTION_JSON:
        call->json = true;
        break;
    case OPTION_BY:
        str_replace(&call->actor, xstrdup(optarg));
        break;
    case OPTION_ALL:
        call->all = true;
        break;
    case OPTION_UNLESS_LIVE:
        call->unless_live = true;
        break;
    case OPTION_BUILD:
        call->build = true;
        break;
    case OPTION_IF_DUE:
        call->if_due = true;
        break;
    case 'f':
        call->follow = true;
        break;
    case OPTION_BASELINE:
        call->baseline = optarg;
        break;
    case OPTION_NEW_ONLY:
        call->new_only = true;
        break;
    case OPTION_WITH:
        call->program = optarg;
        break;
    case OPTION_GDB:
        call->gdb = true;
        break;
    case OPTION_FOR:
        return take_setting(call, "duration", optarg);
    case OPTION_UNTIL:
        return until_parse(optarg, time_now(), &call->until, &error) < 0 ? cli_usage("%s", error.message)
                                                                         : CLI_CONTINUE;
    case OPTION_MODULES:
        take_modules(call, optarg);
        break;
    case OPTION_ENV:
        return take_setting(call, "env", optarg);
    case OPTION_VARIANT:
        return take_setting(call, "variant", optarg);
    default:
        if (option >= OPTION_SETTING)
            return take_setting(call, setting_table[option - OPTION_SETTING].key, optarg ?: "true");
        if (!cli_config_option(option, &call->choice))
            return cli_standard_option(option, help);
    }
    return CLI_CONTINUE;
}

static int parse(int argc, char **argv, const char *short_options, unsigned takes, Call *call) {
    struct option table[OPTIONS_MAX];
    int status = CLI_CONTINUE;

    fill_table(takes, table);
    optind = 0;
    for (int option;
         status == CLI_CONTINUE && (option = cli_next_option(argc, argv, short_options, table)) != -1;)
        status = take_option(call, option);
    return status;
}

int options_parse_front(int argc, char **argv, Call *call) {
    const int status = parse(argc, argv, "+:h", TAKES_JSON, call);
    return status == CLI_CONTINUE && optind == argc ? cli_usage("name a verb, such as status") : status;
}

int options_parse_verb(int argc, char **argv, unsigned takes, Call *call) {
    const int status = parse(argc, argv, takes & TAKES_FOLLOW ? ":hf" : ":h", takes, call);
    if (status != CLI_CONTINUE)
        return status;

    if ((takes & TAKES_SUBVERB) && optind < argc)
        call->subverb = argv[optind++];
    strv_add_array(&call->arguments, (const char *const *) argv + optind);
    if ((takes & TAKES_ALL) && !(takes & TAKES_SUBVERB) && call->all == (call->arguments.count > 0))
        return cli_usage("%s takes either targets or --all", argv[0]);
    return CLI_CONTINUE;
}
