/* Crashes and bugs. */
#include <inttypes.h>

#include "base/text.h"
#include "config/options.h"
#include "db/bug.h"
#include "handlers.h"
#include "redact.h"
#include "views.h"

/* As in bitcoinfuzz-infra, a campaign that does not exist gives an empty list. */
int get_crashes(Exchange *x) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    CrashFilter filter = { 0 };
    Paging paging;

    if (query_paging(x, PAGE_ROWS_MAX, &paging) < 0)
        return REFUSED;
    filter.limit = paging.limit;
    const int r = parse_integer(x->words.items[0], 0, INT64_MAX, &filter.campaign_id) < 0
                      ? 0
                      : crash_list_before(x->db, &filter, paging.before, &crashes);
    return check_db(x, r) ?: reply_rows(x, &crashes, view_crash, &paging);
}

int get_artifact(Exchange *x) {
    CLEANUP(crash_done) Crash crash = { 0 };
    int64_t id;

    if (path_id(x, 0, "crash", &id) < 0)
        return REFUSED;
    const int r = crash_get(x->db, id, &crash);
    if (r < 0)
        return r == -ENOENT ? refuse(x, MHD_HTTP_NOT_FOUND, "there is no crash %" PRId64, id)
                            : check_db(x, r);
    if (!crash.kept)
        return refuse(x, MHD_HTTP_NOT_FOUND,
                      "crash %" PRId64 " was one of many like it, and is not kept; see disk.duplicates", id);
    return reply_download(x, crash.path, "crash", id);
}

/* A module's result may spell out the input, and so is in the report alone, which needs the token. */
static json_t *bug_without_results(const Bug *bug) {
    json_t *object = bug_to_json(bug), *answers = json_object_get(object, "answers");
    for (size_t i = 0; i < json_array_size(answers); i++)
        (void) json_object_del(json_array_get(answers, i), "result");
    return object;
}

int get_bugs(Exchange *x) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    const char *status = NULL, *sort = bug_order_names[BUG_ORDER_ID];
    Paging paging;

    if (query_choice(x, "status", bug_status_names, &status) < 0 ||
        query_choice(x, "sort", bug_order_names, &sort) < 0 || query_paging(x, PAGE_ROWS_MAX, &paging) < 0)
        return REFUSED;
    const BugOrder order = (BugOrder) name_lookup(bug_order_names, BUG_ORDER_COUNT, sort);
    const int r = bug_list_before(x->db, exchange_query(x, "target_name"), status, order, paging.before,
                                  paging.limit, &bugs);
    return check_db(x, r) ?: reply_rows(x, &bugs, bug_without_results, &paging);
}

static int path_bug(Exchange *x, Bug *bug) {
    int64_t id;
    return path_id(x, 0, "bug", &id) ?: check_db(x, bug_get(x->db, id, bug));
}

int get_bug(Exchange *x) {
    CLEANUP(bug_done) Bug bug = { 0 };
    return path_bug(x, &bug) ?: reply_json(x, MHD_HTTP_OK, bug_without_results(&bug));
}

int get_report(Exchange *x) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(bug_done) Bug bug = { 0 };

    if (path_bug(x, &bug) < 0 || check_db(x, example_list(x->db, bug.id, &examples)) < 0)
        return REFUSED;
    CLEANUP(strv_done) Strv arguments = { 0 };
    LIST_FOREACH (example, &examples)
        if (example->id == bug.example_id)
            example_add_selector(example, &arguments);
    strv_add(&arguments, bug.reproducer);
    AUTO_FREE char *command = cli_config_command(&x->loaded->config, "fuzz-exec", &arguments);
    json_t *object = redact_build_args(bug_with_examples_to_json(&bug, &examples));
    json_put_text(object, "command", command);
    return reply_json(x, MHD_HTTP_OK, object);
}

int get_reproducer(Exchange *x) {
    CLEANUP(bug_done) Bug bug = { 0 };
    return path_bug(x, &bug) ?: reply_download(x, bug.reproducer, "bug", bug.id);
}

static int change_status(Exchange *x, const Bug *bug, const char *name, const char *url) {
    const int status = name_lookup(bug_status_names, BUG_STATUS_COUNT, name ?: "");

    if (status < 0 || status == BUG_FIXED)
        return refuse(
            x, MHD_HTTP_UNPROCESSABLE_CONTENT,
            "status must be new, reported or ignored; a bug becomes fixed when its reproducer passes");
    if (status == BUG_REPORTED ? !url || !bug_url_is_valid(url) : url != NULL)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "the status reported, and no other, takes a url: that of the report, from https://");
    return check_db(x, url ? bug_report(x->db, bug, url)
                           : bug_set_status(x->db, bug->id, (BugStatus) status, NULL));
}

int patch_bug(Exchange *x) {
    CLEANUP(bug_done) Bug bug = { 0 };
    CLEANUP(strv_done) Strv keys = { 0 };
    AUTO_JSON json_t *body = NULL;
    const char *status, *url;

    strv_add_all(&keys, "status", "url");
    if (path_bug(x, &bug) < 0 || body_object(x, &body) < 0 || body_check_keys(x, body, &keys) < 0 ||
        body_text(x, body, "status", &status) < 0 || body_text(x, body, "url", &url) < 0 ||
        change_status(x, &bug, status, url) < 0)
        return REFUSED;
    return get_bug(x);
}
