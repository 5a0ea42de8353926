#include "sync.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/cli.h"
#include "news.h"
#include "writeup/markdown.h"

/* A request whose reply was lost is not sent again before the tracker must have finished with it. */
#define SETTLE_TIME (65 * SECOND)
#define SETTLE_LOOK_INTERVAL (5 * SECOND)

/* An issue is better with the smallest input, but does not wait for ever. */
#define TRIAGE_WAIT (2 * MINUTE)
#define TRIAGE_LOOK_INTERVAL (2 * SECOND)

/* By which the tracker's clock may be behind ours. */
#define CLOCK_SKEW DAY

/* How far back we look for an issue of which a restored database does not know. */
#define RESTORE_REACH (30 * DAY)

void sync_done(Sync *sync) {
    bug_done(&sync->bug);
    issue_done(&sync->issue);
}

static int check_db(const Sync *sync, int r) {
    return r < 0 ? error_set(&sync->client->error, -EIO, "%s", db_message(sync->db)) : 0;
}

static int save(const Sync *sync) {
    return check_db(sync, issue_save(sync->db, &sync->issue));
}

static int wait_until(Sync *sync, int r, int64_t time, const char *reason) {
    sync->issue.due_at = time;
    return error_set(&sync->client->error, r, "%s", reason);
}

static char *mark_of(const Sync *sync, const char *key) {
    return xasprintf("<!-- fuzzpipe %s %s -->", sync->issue.marker, key);
}

/* Looks for a text that may have arrived though we had no reply. Returns whether it is there. If it is not,
 * it may be sent. */
static int find_sent(Sync *sync, const char *path, const char *body_key, const char *key, json_t **ret_item) {
    const int64_t settled_at = sync->issue.sent_at + SETTLE_TIME, began = time_now();
    AUTO_FREE char *mark = mark_of(sync, key);

    const int r = client_find(sync->client, path, body_key, mark, ret_item);
    if (r == -E2BIG)
        return -EIO;
    if (r != 0 || sync->issue.sent_at == ABSENT || began >= settled_at || began < sync->issue.sent_at)
        return r;
    return wait_until(sync, -EINPROGRESS, MIN(settled_at, began + SETTLE_LOOK_INTERVAL),
                      "a request has had no reply; waiting to see whether it arrives");
}

/* Takes fields over, and adds text to them under body_key. */
static int send_marked(Sync *sync, const char *path, json_t *fields, const char *body_key, const char *text,
                       const char *key, json_t **ret_item) {
    AUTO_FREE char *mark = mark_of(sync, key), *body = xasprintf("%s\n\n%s\n", text, mark);

    json_put_text(fields, body_key, body);
    sync->issue.sent_at = time_now();
    int r = save(sync);
    if (r < 0)
        json_decref(fields);
    r = r ?: client_request(sync->client, "POST", path, fields, ret_item);
    if (r < 0 && r != -EIO)
        sync->issue.sent_at = ABSENT;
    return r;
}

static bool was_told(const Sync *sync, const char *key) {
    CLEANUP(strv_done) Strv told = { 0 };
    json_parse_strv(sync->issue.told, &told);
    return strv_contains(&told, key);
}

static void set_told(Sync *sync, const char *key) {
    CLEANUP(strv_done) Strv told = { 0 };

    json_parse_strv(sync->issue.told, &told);
    if (!strv_contains(&told, key))
        strv_add(&told, key);
    str_replace(&sync->issue.told, json_format_strv(&told));
}

static int check_wanted(Sync *sync) {
    CLEANUP(issue_list_done) IssueList issues = { 0 };
    const Bug *bug = &sync->bug;
    Error *error = &sync->client->error;
    bool is_our_link = false;

    if (!bug_is_open(bug))
        return error_set(error, -EPERM, "it is %s, and so is not filed; reopen it first",
                         bug_status_names[bug->status]);
    const int r = check_db(sync, issue_list(sync->db, bug->id, &issues));
    LIST_FOREACH (issue, &issues) {
        is_our_link |= streq_or_null(issue->url, bug->url);
        if (issue->url && !sync->is_asked && !config_tracker(sync->config, issue->tracker))
            return error_set(error, -EPERM, "it was filed at %s, and so is not filed again", issue->url);
    }
    if (r == 0 && bug->url && !is_our_link)
        return error_set(error, -EPERM, "it was reported by hand, at %s, and so is not filed", bug->url);
    return r;
}

static int check_time(Sync *sync) {
    const Bug *bug = &sync->bug;
    const Receiver *receiver = sync->client->receiver;
    const bool is_triaged =
        !bug->unconfirmed && bug->command && (bug->minimised || streq(bug->kind, kind_name(KIND_TIMEOUT)));
    int64_t oldest;

    if (!sync->is_asked && !is_triaged && time_now() < sync->issue.created_at + TRIAGE_WAIT)
        return wait_until(sync, -EINPROGRESS, time_now() + TRIAGE_LOOK_INTERVAL,
                          "waiting for a smaller input");

    const int r =
        check_db(sync, issue_nth_filed_at(sync->db, receiver->url, bug->id, receiver->per_hour, &oldest));
    if (r < 0 || oldest == ABSENT || time_now() >= oldest + HOUR)
        return r;
    AUTO_FREE char *reason =
        xasprintf("%s has had its %" PRId64 " issue%s for this hour; wait, or raise per-hour: at %s",
                  receiver->url, receiver->per_hour, receiver->per_hour == 1 ? "" : "s", receiver->origin);
    return wait_until(sync, -EDQUOT, oldest + HOUR, reason);
}

/* If another variant stops at some other fault on its input, the input gives that one away too. */
static bool may_be_vulnerability(const Bug *bug) {
    AUTO_JSON json_t *variants = json_loads(bug->variants ?: "[]", 0, NULL);
    const json_t *variant;
    size_t i;

    json_array_foreach (variants, i, variant)
        if (streq_or_null(json_get_text(variant, "result"), "other"))
            return true;
    return bug->severity != SEVERITY_LOW;
}

static int check_disclosure(Sync *sync) {
    Client *client = sync->client;
    AUTO_JSON json_t *project = NULL;

    if (!may_be_vulnerability(&sync->bug) || sync->discloses)
        return 0;
    const int r = client_request(client, "GET", "", NULL, &project);
    AUTO_JSON json_t *private_value = json_loads(client->service->private_value, JSON_DECODE_ANY, NULL);
    if (r < 0 || json_equal(json_object_get(project, client->service->private_key), private_value))
        return r;
    return error_set(
        &client->error, -EPERM,
        "it may be a vulnerability, and %s is public; tell the project in private, or run: fuzzctl "
        "bug file %" PRId64 " --disclose",
        client->receiver->url, sync->bug.id);
}

/* The path of the issues that have changed since that time. */
static char *recent_issues(const Sync *sync, int64_t since) {
    return xasprintf("/issues?%s%.19sZ", sync->client->service->issues_query, time_format(since).text);
}

/* The database may be a backup from before the bug was filed. Returns whether the issue is there. */
static int find_forgotten(Sync *sync, json_t **ret_item) {
    AUTO_FREE char *path = recent_issues(sync, time_now() - RESTORE_REACH), *mark = mark_of(sync, "issue");

    const int r = client_find(sync->client, path, sync->client->service->body_key, mark, ret_item);
    if (r <= 0)
        return r == -E2BIG ? false : r;
    sync->issue.filed_at = sync->issue.created_at;
    /* So that it is reopened if the bug is open. */
    sync->issue.closed = streq_or_null(json_get_text(*ret_item, "state"), "closed");
    return true;
}

static int send_issue(Sync *sync, json_t **ret_item) {
    CLEANUP(writeup_done) Writeup writeup = { 0 };
    CLEANUP(strv_done) Strv news = news_of(&sync->bug);

    int r = check_wanted(sync) ?: check_time(sync);
    r = r ?: check_disclosure(sync);
    r = r ?: find_forgotten(sync, ret_item);
    r = r ?: check_db(sync, writeup_load(sync->config, sync->db, &sync->bug, &writeup));
    if (r != 0)
        return r;

    AUTO_FREE char *title = markdown_title(sync->bug.title), *body = news_issue_body(&writeup);
    /* The text holds all that is known so far. */
    for (size_t i = 0; i < news.count; i += 2)
        set_told(sync, news.items[i]);
    sync->issue.filed_at = time_now();
    r = send_marked(sync, "/issues", json_pack("{s:s}", "title", title), sync->client->service->body_key,
                    body, "issue", ret_item);
    if (sync->issue.sent_at == ABSENT)
        sync->issue.filed_at = ABSENT;
    return r;
}

static int file(Sync *sync) {
    const Service *service = sync->client->service;
    AUTO_FREE char *path = recent_issues(sync, sync->issue.created_at - CLOCK_SKEW);
    AUTO_JSON json_t *item = NULL;

    int r = sync->issue.sent_at == ABSENT ? false : find_sent(sync, path, service->body_key, "issue", &item);
    r = r ?: send_issue(sync, &item);
    if (r < 0)
        return r;
    const char *url = json_get_text(item, service->url_key);
    if (json_get_count(item, service->number_key) == ABSENT || !url || !bug_url_is_valid(url))
        return error_set(&sync->client->error, -EIO, "%s has answered with no issue", sync->issue.tracker);

    sync->issue.number = json_get_count(item, service->number_key);
    sync->issue.sent_at = ABSENT;
    str_replace(&sync->issue.url, xstrdup(url));
    /* A person may have spoken of the bug while we waited for the reply. */
    r = db_begin(sync->db, TRANSACTION_DURABLE) ?: bug_get(sync->db, sync->bug.id, &sync->bug);
    r = r ?: issue_save(sync->db, &sync->issue);
    if (r == 0 && !sync->bug.url)
        r = bug_set_status(sync->db, sync->bug.id,
                           sync->bug.status == BUG_NEW ? BUG_REPORTED : sync->bug.status, url);
    return check_db(sync, db_end(sync->db, r));
}

static int comment(Sync *sync, const char *key, const char *text) {
    const Service *service = sync->client->service;
    AUTO_FREE char *path = xasprintf("/issues/%" PRId64 "/%s", sync->issue.number, service->comments_path);
    AUTO_FREE char *list = xasprintf("%s?%s", path, service->comments_query);
    AUTO_JSON json_t *item = NULL;

    const int r = find_sent(sync, list, "body", key, &item)
                      ?: send_marked(sync, path, json_object(), "body", text, key, &item);
    if (r < 0)
        return r;
    sync->issue.sent_at = ABSENT;
    /* So that it is reopened, whoever has closed it. */
    sync->issue.closed |= news_is_regression(key);
    set_told(sync, key);
    return save(sync);
}

/* Takes fields over. */
static int edit(Sync *sync, json_t *fields) {
    AUTO_FREE char *path = xasprintf("/issues/%" PRId64, sync->issue.number);
    return client_request(sync->client, sync->client->service->edit_method, path, fields, NULL);
}

static int set_closed(Sync *sync, bool closed) {
    const Service *service = sync->client->service;

    if (closed == sync->issue.closed)
        return 0;
    const int r = edit(sync, json_pack("{s:s}", service->state_key, service->state_values[closed]));
    if (r == 0)
        sync->issue.closed = closed;
    return r;
}

/* Not with the issue itself, since Gitea takes only their ids there. A refusal costs only the labels. */
static int add_labels(Sync *sync) {
    const Strv *labels = &sync->client->receiver->labels;
    AUTO_FREE char *path = xasprintf("/issues/%" PRId64 "/labels", sync->issue.number),
                   *list = strv_join(labels, ",");
    int r;

    if (labels->count == 0 || was_told(sync, "labels"))
        return 0;
    if (sync->client->service->labels_by_edit)
        r = edit(sync, json_pack("{s:s}", "add_labels", list));
    else {
        json_t *fields = must_have(json_object());
        json_put_strv(fields, "labels", labels);
        r = client_request(sync->client, "POST", path, fields, NULL);
    }
    if (r < 0 && r != -EACCES && r != -EINVAL)
        return r;
    if (r < 0)
        log_warning("%s has no labels: %s", sync->issue.url, sync->client->error.message);
    set_told(sync, "labels");
    return 0;
}

/* Whether fuzz-bisect is about to name the commit of the fix. Its notice brings us back. */
static bool awaits_fixing_commit(const Sync *sync) {
    const Bug *bug = &sync->bug;

    if (sync->is_asked || bug->status != BUG_FIXED || bug->waived ||
        bisection_was_tried(bisection_of(bug, TURN_FIX)))
        return false;
    CLEANUP(origin_done) Origin origin = origin_of(sync->config, bug->target, bug->variant);
    return origin.source && origin.source->bisect;
}

static int update(Sync *sync) {
    CLEANUP(strv_done) Strv news = news_of(&sync->bug);
    const bool awaits = awaits_fixing_commit(sync);

    int r = add_labels(sync);
    for (size_t i = 0; r == 0 && i < news.count; i += 2)
        if (!was_told(sync, news.items[i]) && !(awaits && news_is_fix(news.items[i])))
            r = comment(sync, news.items[i], news.items[i + 1]);
    if (r < 0 || awaits || sync->bug.status == BUG_IGNORED)
        return r;
    return set_closed(sync, sync->bug.status == BUG_FIXED);
}

static int run_steps(Sync *sync) {
    Client *client = sync->client;

    int r = check_db(sync, issue_limited_until(sync->db, client->receiver->url, &client->retry_at));
    if (r == 0 && time_now() < client->retry_at)
        return error_set(&client->error, -EBUSY, "%s limits our requests; the next goes in %s",
                         client->receiver->url, format_duration(client->retry_at - time_now() + SECOND).text);
    if (r == 0 && sync->issue.number == ABSENT)
        r = file(sync);
    return r ?: update(sync);
}

int sync_bug(Sync *sync, int64_t bug_id) {
    Client *client = sync->client;
    Issue *issue = &sync->issue;

    /* The issue first: a change of the bug after that leaves it due. */
    int r = issue_get_filed(sync->db, bug_id, client->receiver->url, issue);
    if (r == -ENOENT)
        r = bug_get(sync->db, bug_id, &sync->bug)
                ?: issue_get(sync->db, sync->bug.id, client->receiver->url, issue);
    if (check_db(sync, r ?: bug_get(sync->db, bug_id, &sync->bug)) < 0)
        return -EIO;

    const bool was_due = issue->due_at != ABSENT;
    r = run_steps(sync);
    if (r == -EBUSY)
        issue->due_at = issue->limited_until = client->retry_at;
    else if (r == 0 || r == -EPERM || r == -EINVAL)
        issue->due_at = ABSENT;
    else if (r != -EINPROGRESS && r != -EDQUOT)
        issue->due_at = time_now();
    /* What a person was refused is not done later, behind their back. */
    if (sync->is_asked && issue->filed_at == ABSENT && !was_due)
        issue->due_at = ABSENT;

    const bool is_moot = r == -EPERM && (!bug_is_open(&sync->bug) || sync->bug.url);
    str_replace(&issue->problem, r < 0 && !is_moot ? xstrdup(client->error.message) : NULL);
    return check_db(sync, issue_settle(sync->db, issue, bug_id)) ?: r;
}
