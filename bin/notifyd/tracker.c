#include "tracker.h"

#include <signal.h>

#include "base/text.h"
#include "config/options.h"
#include "db/delivery.h"
#include "db/issue.h"
#include "process/spawn.h"

static int take_notice(Db *db, const Receiver *receiver, const char *text) {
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
    int r = 0;
    if (is_to_be_filed)
        r = issue_get(db, id, receiver->url, &issue) ?: issue_mark_due(db, id, receiver->url, true);
    /* Those at any address, since the project may have moved. */
    return r ?: issue_mark_due(db, id, NULL, false);
}

int tracker_take_notices(Db *db, const Receiver *receiver, const char *key) {
    CLEANUP(notice_done) Notice notice = { 0 };
    int r;

    while ((r = delivery_next(db, key, &notice)) == 0)
        if ((r = take_notice(db, receiver, notice.event) ?: delivery_set_taken(db, key, notice.id)) < 0)
            return r;
    return r == -ENOENT ? 0 : r;
}

int tracker_next_due(const Config *config, Db *db, const Receiver *receiver, int64_t *ret_time) {
    CLEANUP(strv_done) Strv others = { 0 };

    for (const Receiver *other = config->receivers; other < config->receivers + config->receiver_count;
         other++)
        if (other != receiver && receiver_is_tracker(other))
            strv_add(&others, other->url);
    return issue_next_due(db, &others, ret_time);
}

pid_t tracker_start(const Config *config, const Receiver *receiver) {
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-tracker"));
    cli_config_forward_loaded(config, &argv);
    strv_add_all(&argv, "--due", "--to", receiver->url);
    return process_spawn(&(Spawn){ .argv = &argv, .fds = { SPAWN_NULL }, .orphan_signal = SIGTERM });
}
