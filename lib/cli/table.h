/* Aligned columns on stdout. On a terminal, or with COLUMNS set, no line is wider than that: long cells are
 * wrapped and never cut, and a footnote names any columns that had to be left out. */
#pragma once

#include "base/strv.h"
#include "cli/columns.h"

typedef struct Table {
    size_t columns;
    Strv headings;
    Strv cells;          /* those not yet printed, row by row, the headings first */
    TableColumn *wanted; /* the widths that the cells want, in what table_flush() has printed */
    Strv footnotes;
} Table;

/* headings is one string, such as "ID TARGET [STARTED] STATE". Columns in brackets are the first to be left
 * out. */
Table table_new(const char *headings);

/* Adds the next cell. It may hold a target's text: it is made printable here. Empty shows as "-". */
void table_add(Table *table, const char *text);
void table_addf(Table *table, const char *format, ...) PRINTF(2, 3);

/* Adds a line that follows the table, once however often it is added. NULL adds none. */
void table_add_footnote(Table *table, const char *text);

/* For a table of any length, between two rows: once many rows have gathered, prints and forgets them. A
 * column may then widen further down. On a terminal that can push others out, so the headings come again. */
void table_flush(Table *table);

/* Prints the rows that are left, and the footnotes. */
void table_print(const Table *table);
void table_done(Table *table);
