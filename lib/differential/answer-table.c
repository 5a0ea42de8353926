#include "differential/answer-table.h"

#include <inttypes.h>

#include "cli/table.h"

void answer_table_print(const json_t *rows) {
    CLEANUP(table_done) Table table = table_new("MODULE KEY ANSWERS FAILURE");

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const int64_t inputs = json_get_count(row, "inputs");
        AUTO_FREE char *part = xasprintf("%" PRId64 " of %" PRId64, json_get_count(row, "answers"), inputs);
        table_add(&table, json_get_text(row, "module"));
        table_add(&table, json_get_text(row, "key"));
        table_add(&table, inputs > 0 ? part : NULL);
        table_add(&table, json_get_text(row, "failure"));
    }
    table_print(&table);
}
