#include "coverage-views.h"

#include "coverage/brief.h"

/* Each is a list that ends with NULL. */
typedef struct Keys {
    const char *const *texts;
    const char *const *counts;
} Keys;

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const Keys summary_keys = {
    NAMES("time"),
    NAMES("campaign_id", "measured_inputs", "failed_inputs", "measured_edges", "total_edges",
          "measured_functions", "total_functions", "measured_lines", "total_lines", "blockers",
          "blocked_edges", "indirect_edges", "indirect_calls", "uncalled_edges", "startup_edges",
          "other_edges"),
};

static const Keys row_keys[REPORT_LIST_COUNT] = {
    [REPORT_FILES] = { NAMES("file", "source"),
                       NAMES("id", "measured_edges", "total_edges", "measured_lines", "total_lines",
                             "measured_functions", "total_functions") },
    [REPORT_FUNCTIONS] = { NAMES("function", "file"),
                           NAMES("file_id", "line", "measured_edges", "total_edges") },
    [REPORT_BLOCKERS] = { NAMES("function", "inlined_in", "file", "next_file", "module", "address"),
                          NAMES("file_id", "line", "next_line", "edges", "shared_edges", "indirect_calls") },
    [REPORT_APART] = { NAMES("reason", "function", "file", "module", "address"),
                       NAMES("file_id", "line", "edges") },
};

static void put_text(json_t *object, const char *key, const char *text) {
    (void) json_object_set_new(object, key, json_null());
    json_put_text(object, key, text);
}

static json_t *view_keys(const Keys *keys, const json_t *from) {
    json_t *object = must_have(json_object());

    for (const char *const *key = keys->texts; *key; key++)
        put_text(object, *key, json_get_text(from, *key));
    for (const char *const *key = keys->counts; *key; key++) {
        const int64_t count = json_get_count(from, *key);
        (void) json_object_set_new(object, *key, count == ABSENT ? json_null() : json_integer(count));
    }
    return object;
}

json_t *view_report_summary(const json_t *summary) {
    json_t *object = view_keys(&summary_keys, summary), *notes = must_have(json_array());
    const json_t *given = json_object_get(summary, "notes");

    for (size_t i = 0; i < json_array_size(given); i++)
        if (json_is_string(json_array_get(given, i)))
            (void) json_array_append(notes, json_array_get(given, i));
    (void) json_object_set_new(object, "notes", notes);
    return object;
}

static void put_short_name(json_t *object, const char *key, const char *function) {
    AUTO_JSON json_t *named = must_have(json_pack("{s:s*}", "function", function));
    AUTO_FREE char *brief = coverage_brief_function(named);

    put_text(object, key, brief);
}

json_t *view_report_row(ReportList list, const json_t *row) {
    json_t *object = view_keys(&row_keys[list], row);

    if (list != REPORT_FILES)
        put_short_name(object, "short_name", json_get_text(row, "function"));
    if (list == REPORT_FUNCTIONS)
        (void) json_object_set_new(object, "inlined",
                                   json_boolean(json_is_true(json_object_get(row, "inlined"))));
    if (list == REPORT_BLOCKERS) {
        put_short_name(object, "inlined_in_short_name", json_get_text(row, "inlined_in"));
        /* The digest stands for the input, so it is given only if there is one to download. */
        put_text(object, "input_sha256",
                 json_get_text(row, "input") ? json_get_text(row, "input_sha256") : NULL);
    }
    return object;
}

json_t *view_report_lines(const json_t *lines) {
    json_t *shown = must_have(json_array());
    json_int_t number, measured, total;

    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        if (json_unpack(line, "[III!]", &number, &measured, &total) == 0 && number > 0 && measured >= 0 &&
            total >= measured)
            (void) json_array_append(shown, line);
    }
    return shown;
}
