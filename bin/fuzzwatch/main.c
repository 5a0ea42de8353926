/* fuzzwatch(1): timeout(1), but in scheduled time. The judging is fuzzwatch(3)'s. */
#include <fcntl.h>

#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/cli.h"
#include "command.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/status.h"

static const char help[] =
    "Usage: fuzzwatch [--report FILE] BUDGET COMMAND...\n"
    "Run COMMAND for at most BUDGET of scheduled time, such as 30s; 250ms or more.\n"
    "Exit with its status, 124 if it hung, or 75 if it was too starved to tell.\n"
    "\n"
    "      --report FILE    write the verdict and the times there, as JSON\n" CLI_STANDARD_HELP;

typedef struct Options {
    const char *report;
    int64_t budget;
    char **argv;
} Options;

typedef struct Outcome {
    int verdict; /* FUZZWATCH_CONTINUE if the command ended by itself */
    int status;
    bool interrupted; /* by a SIGINT that was meant for us too */
    FuzzwatchReport times;
} Outcome;

DEFINE_CLEANUP(Fuzzwatch *, fuzzwatch_free)

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_REPORT = OPTION_FIRST
    };
    static const struct option table[] = {
        { "report", required_argument, NULL, OPTION_REPORT },
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, "+:h", table)) != -1;)
        if (option == OPTION_REPORT)
            options->report = optarg;
        else
            return cli_standard_option(option, help);

    const char *budget = argv[optind++];
    if (optind < argc && streq(argv[optind], "--"))
        optind++;
    if (optind >= argc)
        return cli_usage("name a budget and a command");
    if (parse_duration(budget, &options->budget) < 0)
        return cli_usage("cannot read the budget '%s'; write it like 30s or 2m", budget);
    if (options->budget < FUZZWATCH_BUDGET_MIN)
        return cli_usage("the budget '%s' is too short to judge by; give %dms or more", budget,
                         (int) (FUZZWATCH_BUDGET_MIN / MSEC));
    options->argv = argv + optind;
    return CLI_CONTINUE;
}

/* Nothing of the command is left when this returns. */
static int supervise(const Options *options, Outcome *ret_outcome, Error *error) {
    CLEANUP(fuzzwatch_freep) Fuzzwatch *watch = NULL;

    /* We watch below ourselves and not below the command, so that its orphans count too. */
    int r = fuzzwatch_new(getpid(), options->budget, FUZZWATCH_BELOW_ROOT, &watch);
    if (r < 0)
        return error_set(error, r, "cannot read /proc: %m");

    CLEANUP(command_done) Command command = { 0 };
    r = command_start(&command, options->argv);
    if (r < 0)
        return error_set(error, r, "cannot start a process: %m");

    /* The wait comes last, so that a command which has ended is never called hung. */
    do {
        r = fuzzwatch_check(watch);
        if (r < 0)
            return error_set(error, r, "cannot read /proc: %m");
        command_wait(&command, fuzzwatch_timeout(watch));
    } while (!command.ended && r == FUZZWATCH_CONTINUE);

    if (command.ended)
        *ret_outcome =
            (Outcome){ .status = command.status,
                       .interrupted = command.interrupted && command.status == EXIT_SIGNAL + SIGINT };
    else
        *ret_outcome =
            (Outcome){ .verdict = r, .status = r == FUZZWATCH_HUNG ? EXIT_HUNG : EXIT_INCONCLUSIVE };
    fuzzwatch_report(watch, &ret_outcome->times);
    return 0;
}

/* Closes fd. */
static int report_write(int fd, int64_t budget, const Outcome *outcome) {
    const struct {
        const char *name;
        int64_t span;
    } times[] = {
        { "budget", budget },
        { "wall", outcome->times.wall },
        { "scheduled", outcome->times.scheduled },
        { "lost", outcome->times.lost },
        { "longest_stall", outcome->times.longest_stall },
        { "cpu", outcome->times.cpu },
    };
    CLEANUP(buffer_done) Buffer line = { 0 };

    buffer_printf(&line, "{\"verdict\":\"%s\",\"status\":%d",
                  outcome->verdict == FUZZWATCH_CONTINUE ? "finished"
                                                         : fuzzwatch_verdict_name(outcome->verdict),
                  outcome->status);
    for (size_t i = 0; i < ARRAY_SIZE(times); i++)
        buffer_printf(&line, ",\"%s_seconds\":%.3f", times[i].name, (double) times[i].span / SECOND);
    buffer_puts(&line, "}\n");

    const int r = fd_write_all(fd, line.data, line.size);
    return close(fd) < 0 && r == 0 ? negative_errno() : r;
}

/* A shell leaves its loop only if its child died of the interrupt; status 130 is not enough. */
static void die_of_interrupt(void) {
    sigset_t set;
    (void) sigemptyset(&set);
    (void) sigaddset(&set, SIGINT);
    (void) raise(SIGINT);
    (void) sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static int run(const Options *options) {
    AUTO_CLOSE int report = -1;
    Outcome outcome;
    Error error;

    if (options->report) {
        report = open(options->report, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
        if (report < 0)
            return cli_fail(EXIT_CANNOT_RUN, "cannot write %s: %m", options->report);
    }
    if (supervise(options, &outcome, &error) < 0)
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);

    if (outcome.verdict != FUZZWATCH_CONTINUE) {
        char text[FUZZWATCH_TEXT_MAX];
        (void) fuzzwatch_format(&outcome.times, text, sizeof text);
        log_error("%s: %s", fuzzwatch_verdict_name(outcome.verdict), text);
    }
    const int r = report >= 0 ? report_write(take_fd(&report), options->budget, &outcome) : 0;
    if (r < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot write %s: %s", options->report, strerror(-r));
    if (outcome.interrupted)
        die_of_interrupt();
    return outcome.status;
}

int main(int argc, char **argv) {
    Options options = { 0 };
    const int status = options_parse(argc, argv, &options);
    return status == CLI_CONTINUE ? run(&options) : cli_exit(status);
}
