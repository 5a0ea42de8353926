#include "news.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/cli.h"
#include "writeup/markdown.h"

#define REGRESSION_KEY "back-"
#define FIX_KEY "fixed-"

char *news_issue_body(const Writeup *writeup) {
    const char *stored = writeup->bug->command;
    AUTO_FREE char *command = NULL;
    Buffer page = { 0 };
    Error error;

    /* notifyd's unit may not ask Docker, so triaged has left us the command. */
    if (writeup_command(writeup, &command, &error) < 0 && stored && stored[0] != '\0')
        command = xstrdup(stored);
    if (!command)
        log_warning("the text of bug %" PRId64 " has no command: %s", writeup->bug->id, error.message);
    markdown_add_writeup(&page, writeup, command, false);
    return buffer_take(&page);
}

static void add_turn(Strv *news, const char *name, const char *words, Bisection bisection) {
    Buffer comment = { 0 };

    if (!bisection.after || !bisection_was_tried(bisection))
        return;
    strv_addf(news, "%s%s-%s", name, format_revision(bisection.after).text,
              bisection.is_exact ? "exact" : format_revision(bisection.before).text);
    buffer_puts(&comment, words);
    markdown_add_bisection(&comment, bisection);
    strv_take(news, buffer_take(&comment));
}

Strv news_of(const Bug *bug) {
    const Bisection fix = bisection_of(bug, TURN_FIX);
    const char *revision = bug->regression_revision;
    Strv news = { 0 };

    add_turn(&news, "came-", "This came with ", bisection_of(bug, TURN_ARRIVAL));
    if (bug->regressed_at != ABSENT) {
        strv_addf(&news, REGRESSION_KEY "%" PRId64, bug->regressed_at);
        strv_addf(&news, "This has come back%s%s, and fails on the same input.", revision ? " at " : "",
                  revision ? format_revision(revision).text : "");
        add_turn(&news, "returned-", "It came back with ", bisection_of(bug, TURN_REGRESSION));
    }
    if (bug->status == BUG_FIXED && fix.after)
        add_turn(&news, FIX_KEY, "The input no longer fails. This was fixed by ", fix);
    else if (bug->status == BUG_FIXED) {
        strv_addf(&news, FIX_KEY "%" PRId64, MAX(bug->regressed_at, 0));
        strv_add(&news, bug->waived ? "This has been marked as fixed on the fuzzing host."
                                    : "The input no longer fails on the latest build.");
    }
    return news;
}

bool news_is_regression(const char *key) {
    return startswith(key, REGRESSION_KEY);
}

bool news_is_fix(const char *key) {
    return startswith(key, FIX_KEY);
}
