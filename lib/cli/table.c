#include "cli/table.h"

#include <stdio.h>

#include "base/text.h"

enum {
    ROWS_ALIGNED = 1000
};

Table table_new(const char *headings) {
    AUTO_FREE char *copy = xstrdup(headings);
    Table table = { 0 };
    for (char *rest = copy; rest; table.columns++)
        strv_add(&table.cells, strsep(&rest, " "));
    table.widths = xcalloc(table.columns, sizeof(int));
    return table;
}

void table_add(Table *table, const char *text) {
    strv_take(&table->cells, text_printable(text && text[0] != '\0' ? text : "-"));
}

void table_addf(Table *table, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *text = xvasprintf(format, ap);
    va_end(ap);
    table_add(table, text);
}

void table_add_footnote(Table *table, const char *text) {
    if (text && !strv_contains(&table->footnotes, text))
        strv_add(&table->footnotes, text);
}

static int cell_width(const char *cell) {
    int width = 0;
    for (; *cell; cell++)
        width += (*cell & 0xc0) != 0x80;
    return width;
}

/* First widens widths to fit them. */
static void print_cells(const Table *table, int *widths) {
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % table->columns] = MAX(widths[i % table->columns], cell_width(table->cells.items[i]));

    for (size_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.items[i];
        const size_t column = i % table->columns;
        if (column + 1 == table->columns)
            (void) printf("%s\n", cell);
        else
            (void) printf("%s%*s", cell, widths[column] - cell_width(cell) + 2, "");
    }
}

void table_flush(Table *table) {
    if (table->cells.count <= ROWS_ALIGNED * table->columns)
        return;
    print_cells(table, table->widths);
    strv_done(&table->cells);
}

void table_print(const Table *table) {
    AUTO_FREE int *widths = xcalloc(table->columns, sizeof(int));
    memcpy(widths, table->widths, table->columns * sizeof(int));
    print_cells(table, widths);
    for (size_t i = 0; i < table->footnotes.count; i++)
        (void) printf("%s%s\n", i == 0 ? "\n" : "", table->footnotes.items[i]);
}

void table_done(Table *table) {
    strv_done(&table->cells);
    strv_done(&table->footnotes);
    free(TAKE(table->widths));
}
