#include "tracker.h"

#include <signal.h>

#include "base/text.h"
#include "config/options.h"
#include "db/issue.h"
#include "db/notice.h"
#include "process/spawn.h"

/* Whether the bug has an issue at an address that no tracker has any more. The project may have moved. */
static bool has_stray_issue(const Config *config, Db *db, int64_t bug_id) {
    CLEANUP(issue_list_done) IssueList issues = { 0 };

    (void) issue_list(db, bug_id, &issues);
    LIST_FOREACH (issue, &issues)
        if (issue->number != ABSENT && !config_tracker(config, issue->tracker))
            return true;
    return false;
}

static int take_notice(const Config *config, Db *db, const Receiver *receiver, const char *text) {
    AUTO_JSON json_t *event = json_loads(text, 0, NULL);
    CLEANUP(issue_done) Issue issue = { 0 };
    const char *change = json_get_text(event, "change");
    const int severity = severity_from_name(json_get_text(event, "severity"));
    const int64_t id = json_get_count(event, "id");

    if (!streq_or_null(json_get_text(event, "event"), "bug"))
        return 0;
    const bool is_to_be_filed = receiver->automatic &&
                                (severity < 0 || severity >= (int) receiver->severity) &&
                                (streq_or_null(change, "new") || streq_or_null(change, "reopened"));
    const bool needs_look = is_to_be_filed || has_stray_issue(config, db, id);
    const int r = needs_look ? issue_get(db, id, receiver->url, &issue) : 0;
    return r ?: issue_mark_due(db, id, receiver->url, needs_look);
}

int tracker_take_notices(const Config *config, Db *db, const Receiver *receiver, const char *key) {
    CLEANUP(notice_done) Notice notice = { 0 };
    int r;

    while ((r = notice_next(db, key, &notice)) == 0)
        if ((r = take_notice(config, db, receiver, notice.event)
                     ?: notice_set_delivered(db, key, notice.id)) < 0)
            return r;
    return r == -ENOENT ? 0 : r;
}

pid_t tracker_start(const Config *config, const Receiver *receiver) {
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-tracker"));
    cli_config_forward_loaded(config, &argv);
    strv_add_all(&argv, "--due", "--to", receiver->url);
    return process_spawn(&(Spawn){ .argv = &argv, .fds = { SPAWN_NULL }, .orphan_signal = SIGTERM });
}
