#include "events.h"

#include "base/path.h"
#include "base/text.h"
#include "event/event.h"

enum {
    FUNCTIONS_MAX = 200000,
    NAME_SIZE_MAX = 1000,
    /* This many fit in an event, even with the longest names and every byte escaped. */
    FUNCTIONS_FOR_EACH_EVENT = 80,
};

typedef struct Functions {
    json_t *names; /* of those that were reached; NULL if they are not all known */
    int64_t total, reached;
} Functions;

static void put_name(json_t *object, const char *key, const char *name) {
    AUTO_FREE char *cut = xstrndup(name, MIN(strlen(name), NAME_SIZE_MAX));
    json_put_text(object, key, cut);
}

static bool take_function(void *context, json_t *row) {
    Functions *functions = context;
    const char *name = json_get_text(row, "function");

    functions->total += name != NULL;
    if (!name || json_get_count(row, "measured_edges") <= 0 || ++functions->reached > FUNCTIONS_MAX)
        return true;
    /* Builds differ in their directories. */
    json_t *function = must_have(json_object());
    put_name(function, "function", name);
    put_name(function, "file", path_basename(json_get_text(row, "file") ?: ""));
    (void) json_array_append_new(functions->names, function);
    return true;
}

static Functions list_functions(const CoverageReport *report) {
    Functions functions = { .names = must_have(json_array()) };

    if (!report->summary || coverage_report_each(report, REPORT_FUNCTIONS, take_function, &functions) < 0 ||
        functions.total == 0)
        functions.total = functions.reached = ABSENT;
    if (functions.reached == ABSENT || functions.reached > FUNCTIONS_MAX)
        json_decref(TAKE(functions.names));
    return functions;
}

void events_format(const Campaign *campaign, int64_t time, const CorpusCoverage *coverage, Buffer *lines) {
    AUTO_JSON json_t *event =
        event_new("coverage", time, &(EventOrigin){ campaign->target, campaign->id, ABSENT });
    const Functions functions = list_functions(&coverage->report);
    AUTO_JSON json_t *names = functions.names;
    const size_t count = json_array_size(names);
    size_t next = 0;

    json_put_count(event, "measured_edges", json_get_count(coverage->totals, "measured_edges"));
    json_put_count(event, "total_edges", json_get_count(coverage->totals, "total_edges"));
    json_put_count(event, "unseen_counters", json_get_count(coverage->totals, "unseen_counters"));
    json_put_count(event, "measured_functions", functions.reached);
    json_put_count(event, "total_functions", functions.total);
    json_put_count(event, "measured_inputs", json_get_count(coverage->totals, "measured_inputs"));
    json_put_count(event, "failed_inputs", json_get_count(coverage->totals, "failed_inputs"));
    do {
        AUTO_JSON json_t *part = must_have(json_array());
        while (next < count && json_array_size(part) < FUNCTIONS_FOR_EACH_EVENT)
            (void) json_array_append(part, json_array_get(names, next++));
        if (names) {
            (void) json_object_set(event, "functions", part);
            (void) json_object_set_new(event, "more", json_boolean(next < count));
        }
        AUTO_FREE char *line = json_format(event);
        buffer_printf(lines, "%s\n", line);
    } while (next < count);
}
