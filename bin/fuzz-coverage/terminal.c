#include <inttypes.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/table.h"
#include "coverage/brief.h"
#include "engine/engine.h"
#include "views.h"

static void print_json(const Subject *subject) {
    json_t *object = must_have(subject->report.summary ? json_copy(subject->report.summary) : json_object());

    json_put_text(object, "target", subject->name);
    json_put_text(object, "problem", subject->problem);
    (void) json_object_del(object, "stamp");
    (void) json_object_set(object, "advice", subject->advice ?: json_null());
    output_json(object);
}

static void print_age(const Subject *subject) {
    const json_t *summary = subject->report.summary;
    const int64_t inputs = json_get_count(summary, "measured_inputs");
    const int64_t failed = json_get_count(summary, "failed_inputs");
    const char *variant = json_get_text(summary, "variant");
    AUTO_FREE char *failures = xasprintf("; %" PRId64 " failed", failed);

    output_line("%s%s%s, measured %s on %s input%s%s.", subject->name, variant ? ", variant " : "",
                variant ?: "", format_age(json_get_time(summary, "time")).text, output_number(inputs).text,
                inputs == 1 ? "" : "s", failed > 0 ? failures : "");
}

int view_totals(const Subject *subject, const Form *form, Error *error) {
    CLEANUP(strv_done) Strv totals = { 0 }, notes = { 0 };
    (void) error;

    if (form->json) {
        print_json(subject);
        return 0;
    }
    print_age(subject);
    subject_totals(subject, &totals);
    STRV_FOREACH (line, &totals)
        output_line("%s", line);
    if (subject->advice)
        output_line("Stuck: %s.", json_get_text(subject->advice, "text"));
    subject_notes(subject, &notes);
    STRV_FOREACH (note, &notes)
        output_line("Missing: %s", note);
    return 0;
}

void warn_of_notes(const Subject *subject) {
    CLEANUP(strv_done) Strv notes = { 0 };

    (void) fflush(stdout);
    subject_notes(subject, &notes);
    STRV_FOREACH (note, &notes)
        log_warning("%s: %s", subject->name, note);
}

typedef void RowAdder(Table *table, const json_t *row);

static void print_rows(const json_t *rows, const char *headings, RowAdder *add, const Form *form) {
    CLEANUP(table_done) Table table = table_new(headings);
    const size_t count = json_array_size(rows), shown = MIN(count, (size_t) form->limit ?: count);

    for (size_t i = 0; i < shown; i++)
        if (form->json)
            json_print(json_array_get(rows, i), stdout);
        else
            add(&table, json_array_get(rows, i));
    if (!form->json && shown > 0)
        table_print(&table);
    if (!form->json && shown < count)
        output_line("And %zu more; --limit 0 lists them.", count - shown);
}

static void add_place(Table *table, const json_t *row) {
    AUTO_FREE char *place = row_place(row);
    table_add(table, place);
}

static void add_file(Table *table, const json_t *row) {
    table_add(table, row_percent(row).text);
    table_add(table, row_fraction(row, "edges").text);
    table_add(table, row_fraction(row, "lines").text);
    table_add(table, row_fraction(row, "functions").text);
    table_add(table, json_get_text(row, "source"));
    table_add(table, json_get_text(row, "file"));
}

static void add_function(Table *table, const json_t *row) {
    table_add(table, row_percent(row).text);
    table_add(table, row_fraction(row, "edges").text);
    add_place(table, row);
    table_addf(table, "%s%s", json_get_text(row, "function") ?: "",
               json_is_true(json_object_get(row, "inlined")) ? " (inlined)" : "");
}

static void add_apart(Table *table, const json_t *row) {
    table_add(table, output_number(json_get_count(row, "edges")).text);
    add_place(table, row);
    table_add(table, json_get_text(row, "function"));
}

static int view_list(const Subject *subject, ReportList list, const char *headings, RowAdder *add,
                     const Form *form, Error *error) {
    AUTO_JSON json_t *rows = NULL;

    const int r = subject_rows(subject, list, &rows, error);
    if (r < 0)
        return r;
    if (!form->json)
        print_age(subject);
    if (!form->json && json_array_size(rows) == 0)
        output_line("No %s is known.", list == REPORT_FILES ? "source file" : "function");
    print_rows(rows, headings, add, form);
    return 0;
}

int view_files(const Subject *subject, const Form *form, Error *error) {
    return view_list(subject, REPORT_FILES, "COVER EDGES LINES FUNCTIONS SOURCE FILE", add_file, form, error);
}

int view_functions(const Subject *subject, const Form *form, Error *error) {
    return view_list(subject, REPORT_FUNCTIONS, "COVER EDGES PLACE FUNCTION", add_function, form, error);
}

/* The line of source at which it stands, without its indentation; or NULL. */
static char *source_line(const Subject *subject, const json_t *blocker) {
    CLEANUP(buffer_done) Buffer source = { 0 };
    int64_t line = json_get_count(blocker, "line");

    if (line <= 0 ||
        coverage_report_source(&subject->report, json_get_count(blocker, "file_id"), &source) < 0)
        return NULL;
    const char *at = buffer_text(&source);
    while (--line > 0 && (at = strchr(at, '\n')))
        at++;
    at = at ? at + strspn(at, " \t") : NULL;
    return at ? xstrndup(at, MIN(strcspn(at, "\r\n"), 200)) : NULL;
}

/* Two paths and a line of source do not fit in a table. */
static void print_blocker(const Subject *subject, const json_t *blocker) {
    AUTO_FREE char *place = row_place(blocker), *source = source_line(subject, blocker);
    AUTO_FREE char *function = coverage_brief_copy(blocker), *next = coverage_brief_next(blocker);
    const char *input = json_get_text(blocker, "input");
    const int64_t edges = json_get_count(blocker, "edges"), shared = json_get_count(blocker, "shared_edges");
    const int64_t calls = json_get_count(blocker, "indirect_calls");

    (void) putchar('\n');
    output_line("%s edge%s behind %s%s%s", output_number(edges).text, edges == 1 ? "" : "s", place,
                function ? " in " : "", function ?: "");
    if (source)
        output_line("  source: %s", source);
    if (next)
        output_line("  never gets to: %s", next);
    if (input)
        output_line("  reached by: %s", input);
    else if (json_get_text(blocker, "input_sha256"))
        output_line("  reached by the input with the SHA-256 %s", json_get_text(blocker, "input_sha256"));
    if (shared > 0)
        output_line("  other blockers also lead to %" PRId64 " of them", shared);
    if (calls > 0)
        output_line("  %" PRId64 " call%s through a pointer behind it may hide more", calls,
                    calls == 1 ? "" : "s");
}

static void print_blockers(const Subject *subject, json_t *blockers, const Form *form) {
    const size_t count = json_array_size(blockers), shown = MIN(count, (size_t) form->limit ?: count);
    const int64_t all = json_get_count(subject->report.summary, "blockers");

    for (size_t i = 0; i < shown; i++) {
        json_t *blocker = json_array_get(blockers, i);
        json_put_text(blocker, "reason", "blocked");
        if (form->json)
            json_print(blocker, stdout);
        else
            print_blocker(subject, blocker);
    }
    if (!form->json && count == 0)
        output_line("No blocker is known.");
    if (!form->json && all > (int64_t) shown)
        (void) printf("\nAnd %" PRId64 " smaller%s.\n", all - (int64_t) shown,
                      shown < count ? "; --limit 0 lists more" : ", which the report leaves out");
}

static void print_apart(const Subject *subject, const json_t *rows, Apart apart, const Form *form) {
    AUTO_JSON json_t *chosen = must_have(json_array());
    AUTO_FREE char *heading = form->json ? NULL : subject_apart_heading(subject, apart);

    for (size_t i = 0; i < json_array_size(rows); i++)
        if (streq_or_null(json_get_text(json_array_get(rows, i), "reason"), apart_names[apart]))
            (void) json_array_append(chosen, json_array_get(rows, i));
    if (heading)
        (void) printf("\n%s\n", heading);
    print_rows(chosen, "EDGES PLACE FUNCTION", add_apart, form);
}

int view_blockers(const Subject *subject, const Form *form, Error *error) {
    AUTO_JSON json_t *blockers = NULL, *rest = NULL;

    const int r = subject_rows(subject, REPORT_BLOCKERS, &blockers, error)
                      ?: subject_rows(subject, REPORT_APART, &rest, error);
    if (r < 0)
        return r;
    if (!form->json)
        print_age(subject);
    print_blockers(subject, blockers, form);
    for (Apart apart = 0; apart < APART_COUNT; apart++)
        print_apart(subject, rest, apart, form);
    return 0;
}

static void add_subject(Table *table, const Subject *subject, const Target *target, Strv *advice) {
    const json_t *summary = subject->report.summary;
    const bool is_measurable = !target || engine_of(target)->has_sancov;

    table_add(table, subject->name);
    table_add(table, row_percent(summary).text);
    table_add(table, row_fraction(summary, "edges").text);
    table_add(table, row_fraction(summary, "functions").text);
    table_add(table, output_number(json_get_count(summary, "blockers")).text);
    if (summary)
        table_add(table, format_age(json_get_time(summary, "time")).text);
    else
        table_add(table, subject->problem ? "unreadable" : is_measurable ? "never" : "not with its engine");
    table_add(table, json_get_text(subject->advice, "kind"));
    if (subject->advice)
        strv_addf(advice, "%s is stuck: %s.", subject->name, json_get_text(subject->advice, "text"));
}

/* Those that are configured, and the bare binaries that have been run. */
static int list_names(const TargetList *targets, Db *db, Strv *names) {
    CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };

    const int r = campaign_list_current(db, &campaigns);
    LIST_FOREACH (target, targets)
        strv_add(names, target->name);
    LIST_FOREACH (campaign, &campaigns)
        if (!strv_contains(names, campaign->target))
            strv_add(names, campaign->target);
    strv_sort(names);
    return r;
}

int view_overview(const Config *config, Db *db, const Form *form, Error *error) {
    CLEANUP(table_done) Table table = table_new("TARGET COVER EDGES FUNCTIONS BLOCKERS MEASURED STUCK");
    CLEANUP(target_list_done) TargetList targets = { 0 };
    CLEANUP(strv_done) Strv names = { 0 }, advice = { 0 };

    if (target_list(config, &targets, error) < 0)
        log_warning("%s", error->message);
    int r = list_names(&targets, db, &names);
    if (r < 0)
        return error_set(error, r, "%s", db_message(db));
    STRV_FOREACH (name, &names) {
        CLEANUP(subject_done) Subject subject = { 0 };
        const Target *target = target_list_named(&targets, name);
        r = subject_load(db, name, target, &subject, error);
        if (r < 0)
            return r;
        if (form->json)
            print_json(&subject);
        else
            add_subject(&table, &subject, target, &advice);
    }
    if (!form->json)
        table_print(&table);
    if (advice.count > 0)
        (void) putchar('\n');
    STRV_FOREACH (line, &advice)
        output_line("%s", line);
    return 0;
}
