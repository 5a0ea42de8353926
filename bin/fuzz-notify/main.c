/* fuzz-notify(1): events, to a command or a webhook. */
#include <signal.h>

#include "base/splitter.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "deliver.h"
#include "event/event.h"
#include "headline.h"
#include "process/spawn.h"

typedef struct Notifier {
    const char *webhook;
    Strv command;
    int64_t retries;
    int64_t timeout;
    int severity; /* the lowest of a bug that is passed on */
    bool fixes;
    bool json;
} Notifier;

static const char help[] =
    "Usage: fuzz-notify [OPTION]... --webhook URL | COMMAND...\n"
    "Pass on each new bug, regression and failed campaign among the events on stdin.\n"
    "\n"
    "      --webhook URL    post them there; by default $FUZZPIPE_WEBHOOK\n"
    "      --severity LEVEL pass on only bugs from that severity: low, medium or high\n"
    "      --fixes          pass on fixes too\n"
    "      --retries N      try again so often, after 1, 2, 4... seconds (3)\n"
    "      --timeout DURATION\n"
    "                       give up on a try after so long (30s)\n"
    "      --json           print how each delivery has ended\n" CLI_STANDARD_HELP;

static void notifier_done(Notifier *notifier) {
    strv_done(&notifier->command);
}

static int options_parse(int argc, char **argv, Notifier *notifier) {
    enum {
        OPTION_WEBHOOK = OPTION_FIRST,
        OPTION_RETRIES,
        OPTION_TIMEOUT,
        OPTION_SEVERITY,
        OPTION_FIXES,
        OPTION_JSON,
    };
    static const struct option table[] = {
        { "webhook", required_argument, NULL, OPTION_WEBHOOK },
        { "retries", required_argument, NULL, OPTION_RETRIES },
        { "timeout", required_argument, NULL, OPTION_TIMEOUT },
        { "severity", required_argument, NULL, OPTION_SEVERITY },
        { "fixes", no_argument, NULL, OPTION_FIXES },
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, "+:h", table)) != -1;)
        if (option == OPTION_WEBHOOK)
            notifier->webhook = optarg;
        else if (option == OPTION_FIXES)
            notifier->fixes = true;
        else if (option == OPTION_JSON)
            notifier->json = true;
        else if (option == OPTION_SEVERITY && (notifier->severity = severity_from_name(optarg)) < 0)
            return cli_usage("--severity cannot be '%s'; write low, medium or high", optarg);
        else if (option == OPTION_RETRIES && parse_integer(optarg, 0, INT32_MAX, &notifier->retries) < 0)
            return cli_usage("--retries cannot be '%s'; write a whole number", optarg);
        else if (option == OPTION_TIMEOUT &&
                 (parse_duration(optarg, &notifier->timeout) < 0 || notifier->timeout < MSEC))
            return cli_usage("--timeout cannot be '%s'; write a time above zero, like 30s", optarg);
        else if (option < OPTION_FIRST)
            return cli_standard_option(option, help);

    strv_add_array(&notifier->command, (const char *const *) argv + optind);
    if (!notifier->webhook && notifier->command.count == 0)
        notifier->webhook = getenv("FUZZPIPE_WEBHOOK");
    return (notifier->webhook != NULL) == (notifier->command.count > 0)
               ? cli_usage("name either a webhook or a command")
               : CLI_CONTINUE;
}

/* A bug of an event that does not give its severity may be of any. */
static bool is_wanted(const Notifier *notifier, const json_t *event) {
    const char *status = json_get_text(event, "status");
    const int severity = severity_from_name(json_get_text(event, "severity"));

    if (!streq(json_get_text(event, "event"), "bug"))
        return true;
    return (severity < 0 || severity >= notifier->severity) && !streq_or_null(status, "ignored") &&
           (notifier->fixes || !streq_or_null(status, "fixed"));
}

static int try_once(const Notifier *notifier, const json_t *event, Failure *failure) {
    if (notifier->webhook)
        return deliver_to_webhook(notifier->webhook, event, notifier->timeout, failure);
    return deliver_to_command(&notifier->command, event, notifier->timeout,
                              notifier->json ? STDERR_FILENO : SPAWN_INHERIT, failure);
}

/* failure is NULL for an event that was delivered. */
static void print_outcome(const Failure *failure) {
    json_t *outcome = must_have(json_pack("{s:b}", "delivered", !failure));

    if (failure) {
        json_put_text(outcome, "problem", failure->error.message);
        (void) json_object_set_new(outcome, "refused", json_boolean(failure->is_refusal));
        json_put_count(outcome, "retry_after_seconds", failure->retry_after / SECOND ?: ABSENT);
    }
    output_json(outcome);
    (void) fflush(stdout);
}

static bool deliver(const Notifier *notifier, const json_t *event) {
    Failure failure;
    int r;

    for (int64_t tries = 0; (r = try_once(notifier, event, &failure)) < 0; tries++) {
        /* A command's status does not say whether another try would help. */
        if (tries == notifier->retries || (notifier->webhook && failure.is_refusal))
            break;
        const int64_t pause = MIN(SECOND << MIN(tries, 6), MINUTE);
        time_sleep(MAX(pause, failure.retry_after));
    }
    if (r < 0)
        log_error("%s", failure.error.message);
    if (notifier->json)
        print_outcome(r < 0 ? &failure : NULL);
    return r == 0;
}

static bool handle_line(const Notifier *notifier, const Line *line, unsigned long number) {
    const char *text = startswith(line->text, "\xef\xbb\xbf") ?: line->text;
    if (text[strspn(text, " \t\r")] == '\0')
        return true;

    AUTO_JSON json_t *event = json_loads(text, 0, NULL);
    if (!json_get_text(event, "event")) {
        log_error("stdin:%lu: not an event%s", number, line->cut ? ": the line is longer than 1 MiB" : "");
        return false;
    }
    AUTO_FREE char *raw = is_wanted(notifier, event) ? headline_of(event) : NULL;
    AUTO_FREE char *safe = raw ? text_printable(raw) : NULL;
    json_put_text(event, "text", safe);
    return !safe || deliver(notifier, event);
}

static int run(const Notifier *notifier) {
    CLEANUP(splitter_done) Splitter splitter = { .limit = EVENT_SIZE_MAX };
    unsigned long number = 0;
    bool all_delivered = true;
    char chunk[16384];
    ssize_t n;
    Line line;

    (void) signal(SIGPIPE, SIG_IGN);
    while ((n = read(STDIN_FILENO, chunk, sizeof chunk)) > 0) {
        const char *data = chunk;
        for (size_t size = (size_t) n; splitter_next(&splitter, &data, &size, &line); number += !line.cut)
            all_delivered &= handle_line(notifier, &line, number + 1);
    }
    if (n < 0)
        return cli_fail(EXIT_FAILURE, "cannot read the events: %m");
    if (splitter_finish(&splitter, &line))
        all_delivered &= handle_line(notifier, &line, number + 1);
    return all_delivered ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    CLEANUP(notifier_done) Notifier notifier = { .retries = 3, .timeout = 30 * SECOND };
    const int status = options_parse(argc, argv, &notifier);
    return cli_exit(status == CLI_CONTINUE ? run(&notifier) : status);
}
