/* Telling people how builds went: on standard output, in a notice and in a metric. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "db/notice.h"
#include "event/event.h"
#include "host/textfile.h"
#include "metrics/exposition.h"
#include "update.h"

/* In a target's directory of builds. The second holds the source and the revision that have failed. */
#define LOG_FILE "update.log"
#define FAILURE_FILE "failure"

static void write_file(const SourceWork *work, const char *target, const char *name, const char *data,
                       size_t size) {
    AUTO_FREE char *home = kept_path(work->update->config.state, target, ""), *path = path_join(home, name);
    ACT_AS(work->update->state_owner);
    const int r = directory_make(home, 0775) ?: file_replace(path, data, size, 0660);
    if (r < 0)
        log_warning("cannot write %s: %s", path, strerror(-r));
}

static json_t *build_event(const SourceWork *work, const char *target, const char *outcome) {
    json_t *event = event_new("build", time_now(), &(EventOrigin){ target, ABSENT, ABSENT });
    json_put_text(event, "outcome", outcome);
    json_put_text(event, "revision", work->revision);
    return event;
}

void report_success(SourceWork *work, const char *target, const char *outcome) {
    AUTO_FREE char *failure = kept_path(work->update->config.state, target, FAILURE_FILE);
    ACT_AS(work->update->state_owner);

    (void) unlink(failure);
    if (streq(outcome, "built"))
        write_file(work, target, LOG_FILE, work->log.data, work->log.size);
    if (work->update->json)
        output_json(build_event(work, target, outcome));
    else if (work->revision)
        output_line("%s is %s at %s", target, outcome, format_revision(work->revision).text);
    else
        output_line("%s is %s", target, outcome);
    (void) fflush(stdout);
}

/* Whether the record of the target's last failure starts with note. */
static bool has_failed_as(const SourceWork *work, const char *target, const char *note) {
    AUTO_FREE char *path = kept_path(work->update->config.state, target, FAILURE_FILE);
    CLEANUP(buffer_done) Buffer noted = { 0 };
    return file_read(path, 8 * KIB, &noted) == 0 && startswith(buffer_text(&noted), note);
}

bool report_has_failed(const SourceWork *work, const char *target) {
    AUTO_FREE char *note = xasprintf("%s\n", work->source->path);
    return has_failed_as(work, target, note);
}

/* Returns whether the target's last update had not already failed in the same way. */
static bool note_failure(const SourceWork *work, const char *target) {
    AUTO_FREE char *note = xasprintf("%s\n%s\n", work->source->path, work->revision ?: "");

    const bool is_news = !has_failed_as(work, target, note);
    write_file(work, target, FAILURE_FILE, note, strlen(note));
    write_file(work, target, LOG_FILE, work->log.data, work->log.size);
    return is_news;
}

void report_failure(SourceWork *work, const Strv *targets) {
    Update *update = work->update;
    AUTO_FREE char *stand_in = target_name_from(path_basename(work->source->path));
    const Strv *names = targets->count > 0 ? targets : &(Strv){ (char *[]){ stand_in, NULL }, 1 };
    AUTO_FREE char *log = kept_path(update->config.state, names->items[0], LOG_FILE);
    bool is_news = false;

    if (update->stopped)
        return;
    update->failed = true;
    STRV_FOREACH (name, names)
        is_news |= note_failure(work, name);
    log_error("%s%s%s", work->error.message, work->log.size > 0 ? "; the log is " : "",
              work->log.size > 0 ? log : "");

    AUTO_JSON json_t *event = build_event(work, names->items[0], "failed");
    json_put_strv(event, "targets", names);
    json_put_text(event, "detail", work->error.message);
    json_put_text(event, "log", log);
    if (update->json)
        output_json(json_incref(event));
    if (is_news &&
        db_end(update->db, db_begin(update->db, TRANSACTION_DURABLE) ?: notice_add(update->db, event)) < 0)
        log_warning("%s", db_message(update->db));
}

void report_metrics(const Update *update) {
    static const MetricFamily family = { "build_failed", METRIC_GAUGE,
                                         "Whether the target's last update or build has failed." };
    AUTO_FREE char *file = path_join(update->config.textfile, TEXTFILE_BUILDS);
    CLEANUP(strv_done) Strv targets = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    Error error;

    kept_targets(update->config.state, &targets);
    strv_sort(&targets);
    metric_header(&text, METRIC_PREFIX, &family);
    STRV_FOREACH (target, &targets) {
        AUTO_FREE char *failure = kept_path(update->config.state, target, FAILURE_FILE);
        CLEANUP(buffer_done) Buffer labels = { 0 };
        metric_label(&labels, "target", target);
        metric_sample(&text, METRIC_PREFIX, &family, &labels, access(failure, F_OK) == 0);
    }
    const int r = textfile_prepare(&update->config, &error) < 0 ? 0 : metric_file_replace(file, &text);
    if (r < 0)
        log_warning("cannot write %s: %s", file, strerror(-r));
}

void report_forget(const SourceWork *work, const char *target) {
    AUTO_FREE char *home = kept_path(work->update->config.state, target, "");
    AUTO_FREE char *failure = path_join(home, FAILURE_FILE);
    CLEANUP(kept_list_done) KeptList kept = kept_list(work->update->config.state, target);
    ACT_AS(work->update->state_owner);

    (void) directory_remove(kept.count == 0 ? home : failure);
}
