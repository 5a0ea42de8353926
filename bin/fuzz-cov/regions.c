#include "regions.h"

#include <inttypes.h>

#include "base/text.h"
#include "input-index.h"
#include "journal.h"

/* A region and what is printed of it. */
typedef struct Row {
    const Region *region;
    json_t *object;
    json_t *place, *next; /* the symboliser's best frames for each, while its module is being named */
} Row;

typedef LIST_OF(Row) RowList;

static const char *const reason_names[REASON_COUNT] = {
    [REASON_BLOCKED] = "blocked", [REASON_INDIRECT] = "indirect", [REASON_UNCALLED] = "uncalled",
    [REASON_STARTUP] = "startup", [REASON_OTHER] = "other",
};

static const char *function_of(const json_t *frame) {
    const char *name = json_get_text(frame, "FunctionName");
    return name && name[0] ? name : NULL;
}

static bool has_line(const json_t *frame) {
    return json_get_count(frame, "Line") > 0;
}

static bool is_of_standard_library(const json_t *frame) {
    const char *file = json_get_text(frame, "FileName") ?: "";
    return strstr(file, "/include/c++/") || strstr(file, "-linux-gnu/bits/") || startswith(file, "/rustc/");
}

/* A branch inside an inlined operator== of the standard library is the user's where the user wrote ==. */
static const json_t *users_frame(const json_t *frames) {
    const json_t *frame = NULL;
    size_t depth;

    json_array_foreach (frames, depth, frame)
        if (!is_of_standard_library(frame))
            return frame;
    return json_array_get(frames, json_array_size(frames) - 1);
}

static void put_place(json_t *object, const char *file_key, const char *line_key, const json_t *frame) {
    AUTO_FREE char *file = symbolize_file(frame, "FileName");
    if (!has_line(frame) || !file[0])
        return;
    json_put_text(object, file_key, file);
    json_put_count(object, line_key, json_get_count(frame, "Line"));
}

static void name_blocker(json_t *object, const json_t *frames) {
    const json_t *frame = users_frame(frames),
                 *outermost = json_array_get(frames, json_array_size(frames) - 1);

    json_put_text(object, "function", function_of(frame));
    put_place(object, "file", "line", frame);
    if (frame != outermost)
        json_put_text(object, "inlined_in", function_of(outermost));
}

/* The code behind a blocker may begin with an inlined call. */
static const json_t *next_frame(const Row *row, const json_t *frames) {
    const json_t *chosen = users_frame(frames), *frame;
    size_t depth;

    json_array_foreach (frames, depth, frame)
        if (has_line(frame) && streq_or_null(function_of(frame), function_of(users_frame(row->place))))
            chosen = frame;
    return chosen;
}

/* The first counter behind a branch often has the line of the branch, and a later line says more. */
static int worth_as_next(const Row *row, const json_t *frames) {
    const json_t *frame = next_frame(row, frames);
    return has_line(frame)
               ? 1 + (json_get_count(frame, "Line") != json_get_count(users_frame(row->place), "Line"))
               : 0;
}

static void name_function(json_t *object, const json_t *frames) {
    const json_t *frame = json_array_get(frames, json_array_size(frames) - 1);

    json_put_text(object, "function", function_of(frame));
    put_place(object, "file", "line", frame);
    if (json_object_get(object, "line") && json_get_count(frame, "StartLine") > 0)
        json_put_count(object, "line", json_get_count(frame, "StartLine"));
}

static void take_answer(void *context, size_t index, const char *line) {
    Row *row = &((RowList *) context)->items[index / PLACE_TRIES / 2];
    const bool of_place = index / PLACE_TRIES % 2 == 0;
    AUTO_JSON json_t *frames = symbolize_frames(line);

    if (of_place && (!row->place || has_line(users_frame(frames)) > has_line(users_frame(row->place)))) {
        json_decref(row->place);
        row->place = TAKE(frames);
    } else if (!of_place && worth_as_next(row, frames) > worth_as_next(row, row->next)) {
        json_decref(row->next);
        row->next = TAKE(frames);
    }
}

static void name_row(const Row *row) {
    if (streq(json_get_text(row->object, "reason"), reason_names[REASON_BLOCKED])) {
        name_blocker(row->object, row->place);
        put_place(row->object, "next_file", "next_line", next_frame(row, row->next));
    } else
        name_function(row->object, row->place);
    json_decref(row->place);
    json_decref(row->next);
}

/* Address 0 may seem to have a line: that of a function which the linker has dropped. */
static void ask(Question *question, const Place *place) {
    for (size_t i = 0; i < PLACE_TRIES; i++)
        LIST_ADD(&question->addresses, place->addresses[i] ?: UINT64_MAX / 2);
}

static int name_module(const RowList *all, const Results *results, uint32_t module,
                       const Symbolizer *symbolizer, Error *error) {
    RowList rows = { 0 };
    Question question = { .answer = take_answer, .context = &rows };

    LIST_FOREACH (row, all) {
        if (row->region->module != module)
            continue;
        LIST_ADD(&rows, *row);
        ask(&question, &row->region->place);
        ask(&question, &row->region->next);
    }
    const int r =
        rows.count > 0 ? symbolize(symbolizer, results, &results->modules[module], &question, error) : 0;
    LIST_FOREACH (row, &rows)
        name_row(row);
    free(question.addresses.items);
    free(rows.items);
    return r;
}

static int compare_inputs(const void *a, const void *b) {
    return COMPARE(((const Row *) a)->region->input, ((const Row *) b)->region->input);
}

static void name_input(void *context, const JournalEntry *entry) {
    const RowList *rows = context;
    const Row wanted = { .region = &(Region){ .input = input_key(entry->sha256) } };
    const Row *row = LIST_FIND(rows, &wanted, compare_inputs);

    while (row && row > rows->items && compare_inputs(row - 1, &wanted) == 0)
        row--;
    for (; row && row < rows->items + rows->count && compare_inputs(row, &wanted) == 0; row++) {
        json_put_text(row->object, "input", entry->name);
        json_put_text(row->object, "input_sha256", entry->sha256);
    }
}

static json_t *list_regions(const Unreached *unreached, Reason reason, const Results *results, size_t limit,
                            RowList *rows) {
    json_t *list = must_have(json_array());

    LIST_FOREACH (region, &unreached->regions[reason]) {
        if (limit > 0 && json_array_size(list) == limit)
            break;
        json_t *object = must_have(json_pack("{ss}", "reason", reason_names[reason]));
        AUTO_FREE char *address = xasprintf("0x%" PRIx64, region->place.addresses[0]);
        json_put_count(object, "edges", region->edges);
        json_put_count(object, "shared_edges", region->shared_edges);
        json_put_count(object, "indirect_calls", region->indirect_calls);
        json_put_text(object, "module", results->modules[region->module].path);
        json_put_text(object, "address", address);
        (void) json_array_append_new(list, object);
        LIST_ADD(rows, (Row){ .region = region, .object = object });
    }
    return list;
}

static json_t *list_totals(const Unreached *unreached) {
    json_t *totals = must_have(json_object());

    json_put_count(totals, "blockers", (int64_t) unreached->regions[REASON_BLOCKED].count);
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        AUTO_FREE char *key = xasprintf("%s_edges", reason_names[reason]);
        json_put_count(totals, key, unreached->edges[reason]);
    }
    json_put_count(totals, "indirect_calls", unreached->indirect_calls);
    return totals;
}

void regions_describe(Regions *regions, const Results *results, const Symbolizer *symbolizer, size_t limit,
                      Strv *notes) {
    AUTO_FREE char *journal = results_path(results, RESULTS_JOURNAL);
    CLEANUP(unreached_done) Unreached unreached = { 0 };
    RowList rows = { 0 };
    Error error;
    int r = 0;

    unreached_find(&unreached, results, notes);
    regions->totals = list_totals(&unreached);
    regions->blockers = list_regions(&unreached, REASON_BLOCKED, results, limit, &rows);
    regions->uncalled = list_regions(&unreached, REASON_UNCALLED, results, limit, &rows);
    regions->indirect = list_regions(&unreached, REASON_INDIRECT, results, limit, &rows);

    for (uint32_t i = 0; r == 0 && i < results->count; i++)
        r = name_module(&rows, results, i, symbolizer, &error);
    if (r < 0 && !strv_contains(notes, error.message))
        strv_add(notes, error.message);
    LIST_SORT(&rows, compare_inputs);
    if ((r = journal_read(journal, name_input, &rows)) < 0)
        strv_addf(notes, "cannot read %s, which names the inputs: %s", journal, strerror(-r));
    free(rows.items);
}

void regions_done(Regions *regions) {
    json_decref(regions->totals);
    json_decref(regions->blockers);
    json_decref(regions->uncalled);
    json_decref(regions->indirect);
}
