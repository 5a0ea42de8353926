/* How a table's columns share the width of a terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    COLUMN_GAP = 2
};

typedef struct TableColumn {
    int width;     /* 0 for one that is left out */
    bool optional; /* it may be left out before the others are squeezed */
} TableColumn;

/* Changes the widths that the cells want, so that a row takes at most limit. Returns true if the last column
 * has got just what the others leave. That may be next to nothing, so its cells may have to go under the row.
 */
bool columns_fit(TableColumn *columns, size_t count, int limit);
