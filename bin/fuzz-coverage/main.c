/* fuzz-coverage(1): what a target's corpus reaches, and why it gets no further. */
#include <signal.h>

#include "base/signals.h"
#include "base/text.h"
#include "campaign/resolve.h"
#include "config/options.h"
#include "engine/engine.h"
#include "process/child.h"
#include "views.h"

enum {
    USUAL_LIMIT = 20
};

typedef enum Measuring {
    MEASURE_IF_CHANGED,
    MEASURE_ALWAYS,
    MEASURE_NEVER,
} Measuring;

typedef struct Options {
    ConfigChoice choice;
    Measuring measuring;
    View *view; /* NULL for the totals */
    Form form;
    const char *lcov;
    const char *html;
    const char *target; /* or NULL */
} Options;

static const char help[] =
    "Usage: fuzz-coverage [OPTION]... [TARGET]\n"
    "Show what a target's corpus reaches, and why it gets no further.\n"
    "Without a target, show a line for each, and measure nothing.\n"
    "\n"
    "      --files          list the source files, the most unreached edges first\n"
    "      --functions      list the functions in the same way\n"
    "      --blockers       list the places that no input gets past, the largest first\n"
    "      --limit N        list so many (default: 20, or all with --json; 0 for all)\n"
    "      --lcov FILE      write a tracefile; - is the standard output\n"
    "      --html DIR       write pages that show the source\n"
    "      --measure        measure now, even if nothing has changed\n"
    "      --no-measure     show the last report, even if something has\n"
    "      --json           print one object a line\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

enum {
    OPTION_FILES = OPTION_FIRST,
    OPTION_FUNCTIONS,
    OPTION_BLOCKERS,
    OPTION_LIMIT,
    OPTION_LCOV,
    OPTION_HTML,
    OPTION_MEASURE,
    OPTION_NO_MEASURE,
    OPTION_JSON,
};

static int take_option(int option, Options *options) {
    static View *const lists[] = { view_files, view_functions, view_blockers };

    switch (option) {
    case OPTION_FILES:
    case OPTION_FUNCTIONS:
    case OPTION_BLOCKERS:
        if (options->view && options->view != lists[option - OPTION_FILES])
            return cli_usage("choose one of --files, --functions and --blockers");
        options->view = lists[option - OPTION_FILES];
        break;
    case OPTION_LIMIT:
        if (parse_integer(optarg, 0, INT32_MAX, &options->form.limit) < 0)
            return cli_usage("--limit cannot be '%s'; write a number, or 0 for all", optarg);
        break;
    case OPTION_LCOV:
        options->lcov = optarg;
        break;
    case OPTION_HTML:
        options->html = optarg;
        break;
    case OPTION_MEASURE:
    case OPTION_NO_MEASURE:
        options->measuring = option == OPTION_MEASURE ? MEASURE_ALWAYS : MEASURE_NEVER;
        break;
    case OPTION_JSON:
        options->form.json = true;
        break;
    default:
        return cli_config_option(option, &options->choice) ? CLI_CONTINUE : cli_standard_option(option, help);
    }
    return CLI_CONTINUE;
}

static int options_parse(int argc, char **argv, Options *options) {
    static const struct option table[] = {
        { "files", no_argument, NULL, OPTION_FILES },
        { "functions", no_argument, NULL, OPTION_FUNCTIONS },
        { "blockers", no_argument, NULL, OPTION_BLOCKERS },
        { "limit", required_argument, NULL, OPTION_LIMIT },
        { "lcov", required_argument, NULL, OPTION_LCOV },
        { "html", required_argument, NULL, OPTION_HTML },
        { "measure", no_argument, NULL, OPTION_MEASURE },
        { "no-measure", no_argument, NULL, OPTION_NO_MEASURE },
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        const int status = take_option(option, options);
        if (status != CLI_CONTINUE)
            return status;
    }
    options->target = argv[optind];
    if (argc - optind > 1)
        return cli_usage("name one target, or none for a line about each");
    if (!options->target &&
        (options->view || options->lcov || options->html || options->measuring == MEASURE_ALWAYS))
        return cli_usage("name a target; without one, there is only a line about each");
    if (!options->view && options->form.limit != ABSENT)
        return cli_usage("--limit goes with --files, --functions or --blockers");
    if (streq_or_null(options->lcov, "-") && (options->view || options->form.json))
        return cli_usage("--lcov - takes the whole standard output; give --lcov a file");
    if (options->form.limit == ABSENT)
        options->form.limit = options->form.json ? 0 : USUAL_LIMIT;
    return CLI_CONTINUE;
}

/* Returns as child_status() does. fuzz-measure has said why it has failed. */
static int measure(const Options *options, const char *target, bool always) {
    CLEANUP(strv_done) Strv argv = { 0 };
    AUTO_CLOSE int signals = signals_open(true);
    sigset_t none;

    strv_take(&argv, process_sibling("fuzz-measure"));
    cli_config_forward(&options->choice, &argv);
    strv_add_all(&argv, "--report", always ? "always" : "changed", "--", target);
    const int status =
        child_status(child_run(&(ChildOptions){ .spawn = { .argv = &argv, .orphan_signal = SIGTERM },
                                                .grace = FUZZ_EXEC_GRACE,
                                                .signals = signals }));
    if (status < 0 && status != -ECANCELED)
        log_error("cannot run %s: %s", argv.items[0], strerror(-status));
    /* From here on, a signal or a closed pipe may end us. */
    (void) signal(SIGPIPE, SIG_DFL);
    if (sigemptyset(&none) == 0)
        (void) sigprocmask(SIG_SETMASK, &none, NULL);
    return status;
}

/* If that fails, the last report has to do, unless a new one was asked for. */
static int bring_up_to_date(const Options *options, const Config *config, const Target *target,
                            Subject *subject) {
    const bool forced = options->measuring == MEASURE_ALWAYS;
    const bool had_report = subject->report.summary != NULL;

    const int r = measure(options, target->name, forced || subject_lacks_evidence(subject));
    if (r != 0 && (forced || !had_report || r == -ECANCELED))
        return EXIT_FAILURE;
    if (r != 0) {
        log_warning("showing the last report of %s, which may be out of date", target->name);
        return EXIT_SUCCESS;
    }

    /* A database that was not there may be by now. */
    AUTO_DB Db *db = NULL;
    Error error;
    subject_done(subject);
    return (db_open(config->state, DB_READ, &db, &error)
                ?: subject_load(db, target->name, target, subject, &error)) < 0
               ? cli_fail(EXIT_FAILURE, "%s", error.message)
               : EXIT_SUCCESS;
}

static int show(const Options *options, const Subject *subject) {
    Error error;

    int r = options->lcov ? export_lcov(subject, options->lcov, &error) : 0;
    if (r == 0 && options->html)
        r = export_html(subject, options->html, &error);
    if (r == 0 && !streq_or_null(options->lcov, "-"))
        r = (options->view ?: view_totals)(subject, &options->form, &error);
    if (options->view || streq_or_null(options->lcov, "-"))
        warn_of_notes(subject);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s", error.message) : EXIT_SUCCESS;
}

static int show_target(const Options *options, const Config *config, Db *db) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    CLEANUP(subject_done) Subject subject = { 0 };
    Error error;

    /* A target that has a problem now may still have a report. */
    int r = campaign_resolve_build(config, db, options->target, BUILD_OF_CALLER, &campaign, &target, &error);
    if (r == 0)
        r = subject_load(db, target.name, &target, &subject, &error);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (!engine_of(&target)->has_sancov) {
        if (subject.advice)
            log_info("%s is stuck: %s", target.name, json_get_text(subject.advice, "text"));
        return cli_fail(EXIT_FAILURE,
                        "cannot measure %s: the engine %s has no sancov tables; 'fuzzctl show %s' has the "
                        "engine's own figures",
                        target.name, engine_name(target.engine), target.name);
    }

    const int status = options->measuring == MEASURE_NEVER
                           ? EXIT_SUCCESS
                           : bring_up_to_date(options, config, &target, &subject);
    if (status != EXIT_SUCCESS)
        return status;
    if (subject.problem)
        return cli_fail(EXIT_FAILURE, "%s", subject.problem);
    if (!subject.report.summary)
        return cli_fail(EXIT_FAILURE, "%s has not been measured; leave out --no-measure", target.name);
    return show(options, &subject);
}

static int run(const Options *options) {
    CLEANUP(config_done) Config config = { 0 };
    AUTO_DB Db *db = NULL;
    Error error;

    const int status = cli_config_load(&options->choice, &config);
    if (status != EXIT_SUCCESS)
        return status;
    if (db_open(config.state, DB_READ, &db, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (options->target)
        return show_target(options, &config, db);
    return view_overview(&config, db, &options->form, &error) < 0
               ? cli_fail(EXIT_FAILURE, "%s", error.message)
               : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    Options options = { .form.limit = ABSENT };
    const int status = options_parse(argc, argv, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&options) : status);
}
