#include "strays.h"

#include <inttypes.h>

#include "base/text.h"
#include "client.h"
#include "db/bug.h"

/* Returns whether it stands there, under its old number. */
static int is_found_at(Db *db, const Receiver *receiver, const Issue *stray, Error *error) {
    CLEANUP(client_done) Client client = client_new(receiver);
    AUTO_FREE char *path = xasprintf("/issues/%" PRId64, stray->number);
    AUTO_JSON json_t *item = NULL;

    if (issue_limited_until(db, receiver->url, &client.retry_at) == 0 && time_now() < client.retry_at)
        return error_set(error, -EBUSY, "%s limits our requests", receiver->url);
    const int r = client_request(&client, "GET", path, NULL, &item);
    if (r < 0 && r != -EINVAL)
        return error_set(error, r, "%s", client.error.message);
    return r == 0 && strstr(json_get_text(item, client.service->body_key) ?: "", stray->marker);
}

static bool would_file(Db *db, const Receiver *receiver, const Issue *stray) {
    CLEANUP(bug_done) Bug bug = { 0 };
    return stray->due_at != ABSENT && receiver->automatic && bug_get(db, stray->bug_id, &bug) == 0 &&
           bug.severity >= receiver->severity;
}

static bool has_been_sent(Db *db, const Receiver *receiver, int64_t bug_id) {
    CLEANUP(issue_list_done) IssueList issues = { 0 };

    (void) issue_list(db, bug_id, &issues);
    LIST_FOREACH (issue, &issues)
        if (issue->bug_id == bug_id && streq(issue->tracker, receiver->url) && issue->filed_at != ABSENT)
            return true;
    return false;
}

static int adopt(const Config *config, Db *db, Issue *stray, Error *error) {
    const Receiver *home = NULL;

    for (size_t i = 0; i < config->receiver_count && !home; i++) {
        const Receiver *receiver = &config->receivers[i];
        if (!receiver_is_tracker(receiver) || has_been_sent(db, receiver, stray->bug_id))
            continue;
        const int r = stray->number == ABSENT ? would_file(db, receiver, stray)
                                              : is_found_at(db, receiver, stray, error);
        if (r < 0)
            return r;
        home = r > 0 ? receiver : NULL;
    }
    stray->due_at = ABSENT;
    str_replace(&stray->problem, NULL);
    const int r = home ? issue_move(db, stray, home->url) : issue_settle(db, stray, stray->bug_id);
    return r < 0 ? error_set(error, -EIO, "%s", db_message(db)) : 0;
}

int strays_adopt(const Config *config, Db *db, const IssueList *issues, Error *error) {
    int r = 0;
    LIST_FOREACH (issue, issues)
        if (r == 0 && !config_tracker(config, issue->tracker))
            r = adopt(config, db, issue, error);
    return r;
}
