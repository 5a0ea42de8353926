/* The branches that inputs never get past, and the code that lies apart from those. */
#include <inttypes.h>

#include "cli/cli.h"
#include "cli/output.h"
#include "cli/table.h"
#include "coverage/brief.h"
#include "query.h"
#include "regions.h"

static void add_place(Table *table, const json_t *row) {
    if (json_get_text(row, "file"))
        table_addf(table, "%s:%" PRId64, json_get_text(row, "file"), json_get_count(row, "line"));
    else
        table_addf(table, "%s+%s", json_get_text(row, "module"), json_get_text(row, "address"));
}

static void print_list(const json_t *rows, bool blockers) {
    CLEANUP(table_done) Table table =
        table_new(blockers ? "EDGES PLACE NEXT INPUT FUNCTION" : "EDGES PLACE FUNCTION");
    const json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        table_addf(&table, "%" PRId64, json_get_count(row, "edges"));
        add_place(&table, row);
        if (blockers) {
            AUTO_FREE char *next = coverage_brief_next(row);
            table_add(&table, next);
            table_add(&table, json_get_text(row, "input"));
        }
        AUTO_FREE char *copy = json_get_text(row, "inlined_in") ? coverage_brief_copy(row) : NULL;
        table_add(&table, copy ?: json_get_text(row, "function"));
    }
    if (json_array_size(rows) > 0)
        table_print(&table);
}

static void print_tables(const Regions *regions) {
    const int64_t uncalled = json_get_count(regions->totals, "uncalled_edges"),
                  indirect = json_get_count(regions->totals, "indirect_edges");

    output_line("Blockers, which inputs reach and never get past: %" PRId64,
                json_get_count(regions->totals, "blockers"));
    print_list(regions->blockers, true);
    if (uncalled > 0) {
        (void) putchar('\n');
        output_line("Edges to which no call from the harness leads, as work for a new harness: %" PRId64,
                    uncalled);
        print_list(regions->uncalled, false);
    }
    if (indirect > 0) {
        (void) putchar('\n');
        output_line("Edges to which only a pointer leads, so that no blocker is known for them: %" PRId64,
                    indirect);
        output_line("Calls through pointers in the code that ran: %" PRId64,
                    json_get_count(regions->totals, "indirect_calls"));
        print_list(regions->indirect, false);
    }
}

static void print_objects(const Regions *regions) {
    const json_t *const lists[] = { regions->blockers, regions->uncalled, regions->indirect };

    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (size_t k = 0; k < json_array_size(lists[i]); k++)
            json_print(json_array_get(lists[i], k), stdout);
    json_print(regions->totals, stdout);
}

int query_blockers(const Options *options, const Coverage *coverage) {
    CLEANUP(regions_done) Regions regions = { 0 };
    CLEANUP(strv_done) Strv notes = { 0 };

    note_go_counters(&coverage->results, &notes);
    regions_describe(&regions, &coverage->results, &options->symbolizer, (size_t) options->limit, &notes);
    const json_t *first = json_array_get(regions.blockers, 0);
    if (first && !json_get_text(first, "file") && notes.count == 0)
        strv_addf(&notes, "%s has no line numbers; build it with -g, and do not strip it",
                  json_get_text(first, "module"));
    STRV_FOREACH (note, &notes)
        log_warning("%s", note);
    if (options->json)
        print_objects(&regions);
    else
        print_tables(&regions);
    return EXIT_SUCCESS;
}
