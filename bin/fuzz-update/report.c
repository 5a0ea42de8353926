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

void report_log(const SourceWork *work, const char *target) {
    note_write(work, target, NOTE_LOG, work->log.data, work->log.size);
}

static json_t *build_event(const SourceWork *work, const char *target, const char *outcome) {
    json_t *event = event_new("build", time_now(), &(EventOrigin){ target, ABSENT, ABSENT });
    json_put_text(event, "variant", work->source->variant);
    json_put_text(event, "outcome", outcome);
    json_put_text(event, "revision", work->revision);
    return event;
}

void report_success(SourceWork *work, const char *target, const char *outcome) {
    const char *variant = work->source->variant;
    AUTO_FREE char *failure = note_path(&work->update->config, work->source, target, NOTE_FAILURE);
    AUTO_FREE char *subject = variant ? xasprintf("%s (%s)", target, variant) : xstrdup(target);
    ACT_AS(work->update->state_owner);

    (void) unlink(failure);
    if (work->update->json)
        output_json(build_event(work, target, outcome));
    else if (work->revision)
        output_line("%s is %s at %s", subject, outcome, format_revision(work->revision).text);
    else
        output_line("%s is %s", subject, outcome);
    (void) fflush(stdout);
}

/* Whether the record of the target's last failure starts with note. */
static bool has_failed_as(const Config *config, const SourceConfig *source, const char *target,
                          const char *note) {
    AUTO_FREE char *path = note_path(config, source, target, NOTE_FAILURE);
    CLEANUP(buffer_done) Buffer noted = { 0 };
    return file_read(path, 8 * KIB, &noted) == 0 && startswith(buffer_text(&noted), note);
}

bool report_has_failed(const Config *config, const SourceConfig *source, const char *target) {
    AUTO_FREE char *note = xasprintf("%s\n", source->path);
    return has_failed_as(config, source, target, note);
}

/* Returns whether the target's last update had not already failed in the same way. */
static bool note_failure(const SourceWork *work, const char *target) {
    AUTO_FREE char *note = xasprintf("%s\n%s\n", work->source->path, work->revision ?: "");

    const bool is_news = !has_failed_as(&work->update->config, work->source, target, note);
    note_write(work, target, NOTE_FAILURE, note, strlen(note));
    report_log(work, target);
    return is_news;
}

void report_failure(SourceWork *work, const Strv *targets) {
    Update *update = work->update;
    AUTO_FREE char *stand_in = target_name_from(path_basename(work->source->path));
    const Strv *names = targets->count > 0 ? targets : &(Strv){ (char *[]){ stand_in, NULL }, 1 };
    AUTO_FREE char *log = note_path(&update->config, work->source, names->items[0], NOTE_LOG);
    AUTO_FREE char *prefix =
        work->source->variant ? xasprintf("variant %s: ", work->source->variant) : xstrdup("");
    bool is_news = false;

    if (update->stopped)
        return;
    update->failed = true;
    STRV_FOREACH (name, names)
        is_news |= note_failure(work, name);
    log_error("%s%s%s%s", prefix, work->error.message, work->log.size > 0 ? "; the log is " : "",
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

static const MetricFamily build_failed = { "build_failed", METRIC_GAUGE,
                                           "Whether the target's last update or build has failed." };

static void add_sample(Buffer *text, const char *target, const char *variant, bool has_failed) {
    CLEANUP(buffer_done) Buffer labels = { 0 };

    metric_label(&labels, "target", target);
    if (variant)
        metric_label(&labels, "variant", variant);
    metric_sample(text, METRIC_PREFIX, &build_failed, &labels, has_failed);
}

/* Only a source that is still configured counts, since nothing would clear the failure of another. */
static bool variant_has_failed(const Config *config, const char *target, const char *variant) {
    for (size_t i = 0; i < config->source_count; i++)
        if (streq_or_null(config->sources[i].variant, variant) &&
            report_has_failed(config, &config->sources[i], target))
            return true;
    return false;
}

static void add_samples(Buffer *text, const Config *config, const char *target) {
    CLEANUP(strv_done) Strv added = { 0 };

    for (size_t i = 0; i < config->source_count; i++) {
        const char *variant = config->sources[i].variant;
        if (!variant || strv_contains(&added, variant))
            continue;
        CLEANUP(kept_list_done) KeptList kept = kept_list_variant(config, target, variant);
        const bool has_failed = variant_has_failed(config, target, variant);
        if (has_failed || kept.count > 0) {
            add_sample(text, target, variant, has_failed);
            strv_add(&added, variant);
        }
    }
    const bool has_failed = variant_has_failed(config, target, NULL);
    if (has_failed || added.count == 0)
        add_sample(text, target, NULL, has_failed);
}

void report_metrics(const Update *update) {
    AUTO_FREE char *file = path_join(update->config.textfile, TEXTFILE_BUILDS);
    CLEANUP(strv_done) Strv targets = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    Error error;

    kept_targets(update->config.state, &targets);
    strv_sort(&targets);
    metric_header(&text, METRIC_PREFIX, &build_failed);
    STRV_FOREACH (target, &targets)
        add_samples(&text, &update->config, target);
    const int r = textfile_prepare(&update->config, &error) < 0 ? 0 : metric_file_replace(file, &text);
    if (r < 0)
        log_warning("cannot write %s: %s", file, strerror(-r));
}
