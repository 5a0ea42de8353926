#include "subject.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "campaign/advice.h"

const char *const apart_names[APART_COUNT] = { "uncalled", "indirect" };

int subject_load(Db *db, const char *name, const Target *target, Subject *subject, Error *error) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };

    subject->name = name;
    int r = coverage_report_open(db_state(db), name, &subject->report);
    if (r < 0 && r != -ENOENT)
        subject->problem = xasprintf("cannot read the report of %s in %s: %s%s", name, db_state(db),
                                     r == -EBADMSG ? "it is damaged" : strerror(-r),
                                     r == -EACCES ? "" : "; measure it again");
    r = campaign_get_by_target(db, name, &campaign);
    if (r == -ENOENT)
        return 0;
    r = r ?: advice_find(db, &campaign, target, &subject->advice);
    return r < 0 ? error_set(error, r, "%s", db_message(db)) : 0;
}

void subject_done(Subject *subject) {
    coverage_report_done(&subject->report);
    free(subject->problem);
    json_decref(subject->advice);
    *subject = (Subject){ 0 };
}

bool subject_lacks_evidence(const Subject *subject) {
    return streq_or_null(json_get_text(subject->advice, "kind"), advice_kind_names[ADVICE_UNMEASURED]);
}

typedef struct Rank {
    int64_t unreached;
    size_t index;
} Rank;

static int compare_ranks(const void *a, const void *b) {
    const Rank *left = a, *right = b;
    if (left->unreached != right->unreached)
        return left->unreached > right->unreached ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

static json_t *sort_by_unreached(const json_t *rows) {
    const size_t count = json_array_size(rows);
    AUTO_FREE Rank *ranks = xcalloc(count + 1, sizeof *ranks);
    json_t *sorted = must_have(json_array());

    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        ranks[i] =
            (Rank){ json_get_count(row, "total_edges") - MAX(json_get_count(row, "measured_edges"), 0), i };
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < count; i++)
        (void) json_array_append(sorted, json_array_get(rows, ranks[i].index));
    return sorted;
}

int subject_rows(const Subject *subject, ReportList list, json_t **ret_rows, Error *error) {
    AUTO_JSON json_t *rows = NULL;

    const int r = coverage_report_rows(&subject->report, list, ABSENT, &rows);
    if (r == -ENOENT)
        return error_set(error, r, "the report of %s has just been replaced; try again", subject->name);
    if (r < 0)
        return error_set(error, r, "cannot read %s in the report of %s: %m", report_list_files[list],
                         subject->name);
    *ret_rows = list == REPORT_FILES || list == REPORT_FUNCTIONS ? sort_by_unreached(rows) : TAKE(rows);
    return 0;
}

static int64_t count_of(const json_t *row, const char *prefix, const char *what) {
    AUTO_FREE char *key = xasprintf("%s_%s", prefix, what);
    return json_get_count(row, key);
}

ShortText row_fraction(const json_t *row, const char *what) {
    const int64_t reached = count_of(row, "measured", what), total = count_of(row, "total", what);
    ShortText text = { "-" };

    if (reached != ABSENT && total > 0)
        (void) snprintf(text.text, sizeof text.text, "%" PRId64 "/%" PRId64, reached, total);
    return text;
}

ShortText row_percent(const json_t *row) {
    const int64_t reached = count_of(row, "measured", "edges"), total = count_of(row, "total", "edges");
    ShortText text = { "-" };

    if (reached != ABSENT && total > 0 && reached <= MIN(total, INT32_MAX))
        (void) snprintf(text.text, sizeof text.text, "%" PRId64 "%%", 100 * reached / total);
    return text;
}

char *row_place(const json_t *row) {
    const char *file = json_get_text(row, "file"), *address = json_get_text(row, "address");
    const int64_t line = json_get_count(row, "line");

    if (file)
        return line > 0 ? xasprintf("%s:%" PRId64, file, line) : xstrdup(file);
    return address ? xasprintf("%s+%s", path_basename(json_get_text(row, "module") ?: ""), address)
                   : xstrdup("");
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void add_reached(const json_t *summary, Strv *lines) {
    static const char *const units[] = { "edges", "functions", "lines" };
    CLEANUP(strv_done) Strv parts = { 0 };

    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (count_of(summary, "total", units[i]) > 0)
            strv_addf(&parts, "%" PRId64 " of %" PRId64 " %s", count_of(summary, "measured", units[i]),
                      count_of(summary, "total", units[i]), units[i]);
    AUTO_FREE char *joined = strv_join(&parts, ", ");
    strv_addf(lines, "Reached: %s (%s of the edges).", joined, row_percent(summary).text);
}

static void add_unreached(const json_t *summary, Strv *lines) {
    static const struct {
        const char *key, *place;
    } kinds[] = {
        { "uncalled_edges", "that the harness never calls" },
        { "indirect_edges", "that only pointers lead to" },
        { "startup_edges", "in start-up code" },
        { "other_edges", "elsewhere, as in exception handlers or other targets" },
    };
    const int64_t blockers = json_get_count(summary, "blockers");
    CLEANUP(strv_done) Strv parts = { 0 };

    if (json_get_count(summary, "blocked_edges") > 0)
        strv_addf(&parts, "%" PRId64 " behind %" PRId64 " blocker%s",
                  json_get_count(summary, "blocked_edges"), blockers, plural(blockers));
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (json_get_count(summary, kinds[i].key) > 0)
            strv_addf(&parts, "%" PRId64 " %s", json_get_count(summary, kinds[i].key), kinds[i].place);
    AUTO_FREE char *joined = strv_join(&parts, ", ");
    if (parts.count > 0)
        strv_addf(lines, "Unreached edges: %s.", joined);
}

void subject_totals(const Subject *subject, Strv *lines) {
    add_reached(subject->report.summary, lines);
    add_unreached(subject->report.summary, lines);
}

void subject_notes(const Subject *subject, Strv *lines) {
    const json_t *summary = subject->report.summary, *notes = json_object_get(summary, "notes");

    if (json_get_count(summary, "measured_inputs") == 0 && json_get_count(summary, "failed_inputs") == 0)
        strv_add(lines, "its corpus is empty; add seeds, or start a campaign");
    for (size_t i = 0; i < json_array_size(notes); i++)
        strv_add_all(lines, json_string_value(json_array_get(notes, i)));
}

char *subject_apart_heading(const Subject *subject, Apart apart) {
    const json_t *summary = subject->report.summary;
    const int64_t edges = count_of(summary, apart_names[apart], "edges");
    const int64_t calls = json_get_count(summary, "indirect_calls");

    if (edges <= 0)
        return NULL;
    if (apart == APART_UNCALLED)
        return xasprintf("Work for a new harness: no call from this one leads to %" PRId64 " edge%s.", edges,
                         plural(edges));
    return xasprintf("What indirect calls hide: only pointers lead to %" PRId64
                     " edge%s, and the code that ran "
                     "has %" PRId64 " call%s through a pointer.",
                     edges, plural(edges), MAX(calls, 0), plural(calls));
}
