#include "differential/answer-table.h"

#include <inttypes.h>

#include "cli/table.h"

void answer_table_print(const json_t *shares) {
    CLEANUP(table_done) Table table = table_new("MODULE KEY ANSWERS FAILURE");

    for (size_t i = 0; i < json_array_size(shares); i++) {
        const json_t *share = json_array_get(shares, i);
        const int64_t inputs = json_get_count(share, "inputs");
        AUTO_FREE char *part = xasprintf("%" PRId64 " of %" PRId64, json_get_count(share, "answers"), inputs);
        table_add(&table, json_get_text(share, "module"));
        table_add(&table, json_get_text(share, "key"));
        table_add(&table, inputs > 0 ? part : NULL);
        table_add(&table, json_get_text(share, "failure"));
    }
    table_print(&table);
}
