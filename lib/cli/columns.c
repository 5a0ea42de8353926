#include "cli/columns.h"

#include "base/alloc.h"

enum {
    /* Most names fit into the first, and a number or a state always fits into the second. */
    WIDTH_AMPLE = 32,
    WIDTH_TIGHT = 16,
};

/* What the columns take, each with the gap after it. */
static int span_of_columns(const TableColumn *columns, size_t count) {
    int sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += columns[i].width > 0 ? columns[i].width + COLUMN_GAP : 0;
    return sum;
}

static bool is_too_wide(const TableColumn *columns, size_t count, int limit) {
    return span_of_columns(columns, count) - COLUMN_GAP > limit;
}

/* Narrows the widest columns first, but none below least. */
static void squeeze(TableColumn *columns, size_t count, int limit, int least) {
    for (int most = MAX(limit, least); most >= least && is_too_wide(columns, count, limit); most--)
        for (size_t i = 0; i < count; i++)
            columns[i].width = MIN(columns[i].width, most);
}

/* From the right, and never the first. */
static void leave_out(TableColumn *columns, size_t count, int limit, bool only_optional) {
    for (size_t i = count; i-- > 1 && is_too_wide(columns, count, limit);)
        if (columns[i].optional || !only_optional)
            columns[i].width = 0;
}

bool columns_fit(TableColumn *columns, size_t count, int limit) {
    size_t in_row = count - (count > 1 && columns[count - 1].width > WIDTH_TIGHT);

    squeeze(columns, in_row, limit, WIDTH_AMPLE);
    leave_out(columns, in_row, limit, true);
    squeeze(columns, in_row, limit, WIDTH_TIGHT);
    if (count > 1 && is_too_wide(columns, in_row, limit))
        in_row = count - 1;
    leave_out(columns, in_row, limit, false);
    squeeze(columns, in_row, limit, 1);
    if (in_row == count || columns[in_row].width == 0)
        return false;
    columns[in_row].width = MAX(limit - span_of_columns(columns, in_row), 1);
    return true;
}
