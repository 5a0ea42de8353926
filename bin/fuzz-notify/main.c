/* fuzz-notify(1): events, to a command or a webhook. */
#include <inttypes.h>
#include <signal.h>

#include "base/splitter.h"
#include "base/text.h"
#include "cli/cli.h"
#include "deliver.h"
#include "event/bug-variants.h"
#include "event/event.h"

enum {
    BRIEF_RESULT_SIZE = 40
};

typedef struct Notifier {
    const char *webhook;
    Strv command;
    int64_t retries;
    int64_t timeout;
} Notifier;

static const char help[] = "Usage: fuzz-notify [OPTION]... --webhook URL | COMMAND...\n"
                           "Pass on each new bug, regression and failed campaign among the events on stdin.\n"
                           "\n"
                           "      --webhook URL    post them there; by default $FUZZPIPE_WEBHOOK\n"
                           "      --retries N      try again so often, after 1, 2, 4... seconds (3)\n"
                           "      --timeout DURATION\n"
                           "                       give up on a try after so long (30s)\n" CLI_STANDARD_HELP;

static void notifier_done(Notifier *notifier) {
    strv_done(&notifier->command);
}

static int options_parse(int argc, char **argv, Notifier *notifier) {
    enum {
        OPTION_WEBHOOK = OPTION_FIRST,
        OPTION_RETRIES,
        OPTION_TIMEOUT,
    };
    static const struct option table[] = {
        { "webhook", required_argument, NULL, OPTION_WEBHOOK },
        { "retries", required_argument, NULL, OPTION_RETRIES },
        { "timeout", required_argument, NULL, OPTION_TIMEOUT },
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, "+:h", table)) != -1;)
        if (option == OPTION_WEBHOOK)
            notifier->webhook = optarg;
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

static const char *text_or(const json_t *object, const char *key, const char *fallback) {
    return json_get_text(object, key) ?: fallback;
}

static bool has_value(const json_t *event, const char *key, const char *value) {
    return streq(text_or(event, key, ""), value);
}

static char *range_in_brief(const char *good, const char *bad) {
    if (!good || !bad)
        return xstrdup("");
    if (streq(good, bad))
        return xasprintf(" (came with a rebuild of %s)", format_revision(bad).text);
    return xasprintf(" (came with %s..%s)", format_revision(good).text, format_revision(bad).text);
}

/* A chat service shows only the text, so it includes the start of each module's answer. */
static char *answers_in_brief(const json_t *answers) {
    CLEANUP(strv_done) Strv parts = { 0 };

    for (size_t i = 0; i < json_array_size(answers); i++) {
        const json_t *row = json_array_get(answers, i);
        const char *result = text_or(row, "result", "no answer");
        strv_addf(&parts, "%s: %.*s%s", text_or(row, "module", "?"), BRIEF_RESULT_SIZE, result,
                  strlen(result) > BRIEF_RESULT_SIZE ? "..." : "");
    }
    AUTO_FREE char *list = strv_join(&parts, "; ");
    return parts.count > 0 ? xasprintf(" [%s]", list) : xstrdup("");
}

static char *bug_headline(const json_t *event, const char *target) {
    const bool is_regression = json_is_true(json_object_get(event, "regression"));
    const char *good =
        json_get_text(event, is_regression ? "regression_last_good_revision" : "last_good_revision");
    const char *bad =
        json_get_text(event, is_regression ? "regression_first_bad_revision" : "first_bad_revision");
    AUTO_FREE char *range = range_in_brief(good, bad);
    AUTO_FREE char *answers = answers_in_brief(json_object_get(event, "answers"));
    AUTO_FREE char *failing = bug_variants_failing(json_object_get(event, "variants"));
    AUTO_FREE char *builds = failing ? xasprintf(" (fails in %s)", failing) : NULL;

    return xasprintf("%s %" PRId64 " in %s: %s%s%s%s",
                     has_value(event, "change", "reopened") ? "Regression of bug" : "New bug",
                     json_get_count(event, "id"), target, text_or(event, "title", ""), builds ?: "", range,
                     answers);
}

/* NULL for an event that is not worth a notice. */
static char *headline(const json_t *event) {
    static const char no_reason[] = "no reason given";
    const char *target = text_or(event, "target", "a target");

    if (has_value(event, "event", "bug") && !has_value(event, "status", "ignored") &&
        !has_value(event, "status", "fixed"))
        return bug_headline(event, target);
    if (has_value(event, "event", "modules"))
        return xasprintf("Check the modules of %s: %s", target, text_or(event, "problem", no_reason));
    if (has_value(event, "event", "build") && has_value(event, "outcome", "failed"))
        return xasprintf("The update of %s has failed%s%s: %s", target,
                         json_get_text(event, "variant") ? " for the variant " : "",
                         text_or(event, "variant", ""), text_or(event, "detail", no_reason));
    if (has_value(event, "event", "campaign") && has_value(event, "state", "failed"))
        return xasprintf("Campaign %" PRId64 " of %s has failed: %s%s%s",
                         json_get_count(event, "campaign_id"), target, text_or(event, "reason", no_reason),
                         json_get_text(event, "detail") ? ": " : "", text_or(event, "detail", ""));
    return NULL;
}

static bool deliver(const Notifier *notifier, const json_t *event) {
    Error error;

    for (int64_t tries = 0;; time_sleep(MIN(SECOND << MIN(tries, 6), MINUTE)), tries++) {
        const int r = notifier->webhook
                          ? deliver_to_webhook(notifier->webhook, event, notifier->timeout, &error)
                          : deliver_to_command(&notifier->command, event, notifier->timeout, &error);
        if (r < 0 && tries == notifier->retries)
            log_error("%s", error.message);
        if (r == 0 || tries == notifier->retries)
            return r == 0;
    }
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
    AUTO_FREE char *raw = headline(event);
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
