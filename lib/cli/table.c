#include "cli/table.h"

#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/text.h"
#include "cli/cli.h"

enum {
    ROWS_ALIGNED = 1000,
    /* The limit where the output is not for a screen. */
    WIDTH_ANY = INT_MAX,
    WIDTH_MIN = 10,
    /* With less room than this, a long last cell goes under its row, and is indented. */
    TEXT_WIDTH_MIN = 40,
    INDENT = 4,
};

/* How some rows are printed. */
typedef struct Shape {
    int limit;
    TableColumn *columns;
    bool last_may_move; /* under its row */
} Shape;

Table table_new(const char *headings) {
    AUTO_FREE char *copy = xstrdup(headings);
    Table table = { 0 };
    for (char *rest = copy; rest; table.columns++) {
        const char *word = strsep(&rest, " ");
        const bool optional = word[0] == '[';
        strv_take(&table.headings, xstrndup(word + optional, strcspn(word + optional, "]")));
        table.wanted = xreallocarray(table.wanted, table.columns + 1, sizeof *table.wanted);
        table.wanted[table.columns] = (TableColumn){ .optional = optional };
    }
    strv_extend(&table.cells, &table.headings);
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

static int screen_width(void) {
    const char *variable = getenv("COLUMNS");
    struct winsize window;
    int64_t width;

    if (variable && parse_integer(variable, 1, UINT16_MAX, &width) == 0)
        return MAX((int) width, WIDTH_MIN);
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        return MAX(window.ws_col, WIDTH_MIN);
    return WIDTH_ANY;
}

static void widen(const Table *table, TableColumn *columns) {
    for (size_t i = 0; i < table->cells.count; i++) {
        int *width = &columns[i % table->columns].width;
        *width = MAX(*width, text_width(table->cells.items[i]));
    }
}

static Shape shape_new(const Table *table) {
    Shape shape = { .limit = screen_width(), .columns = xcalloc(table->columns, sizeof(TableColumn)) };

    memcpy(shape.columns, table->wanted, table->columns * sizeof(TableColumn));
    widen(table, shape.columns);
    if (shape.limit != WIDTH_ANY)
        shape.last_may_move = columns_fit(shape.columns, table->columns, shape.limit);
    return shape;
}

static void shape_done(Shape *shape) {
    free(shape->columns);
}

/* The size of the start of text that ends with the last of separators within size bytes, or 0. */
static size_t size_through(const char *text, size_t size, const char *separators) {
    while (size > 0 && !strchr(separators, text[size - 1]))
        size--;
    return size;
}

/* Takes a line's worth from *text. It ends between words if it can, and else within a list or a path. */
static char *take_line(const char **text, int width) {
    const char *start = *text;
    size_t size = text_size_within(start, width);

    if (start[size] != '\0' && start[size] != ' ')
        size = size_through(start, size, " ") ?: size_through(start, size, ",/:_-") ?: size;
    *text += size + strspn(start + size, " ");
    while (start[size] != '\0' && size > 0 && start[size - 1] == ' ')
        size--;
    return xstrndup(start, size);
}

static void print_wrapped(const char *text, int indent, int limit) {
    while (*text) {
        AUTO_FREE char *line = take_line(&text, limit - indent);
        (void) printf("%*s%s\n", indent, "", line);
    }
}

/* Prints a line's worth of each of the rests of count cells. Returns whether any has more. */
static bool print_line(const Shape *shape, const char **rests, size_t count) {
    bool more = false;
    int blanks = 0;

    for (size_t i = 0; i < count; i++) {
        const int width = shape->columns[i].width;
        if (width == 0)
            continue;
        AUTO_FREE char *part = take_line(&rests[i], width);
        if (part[0] != '\0') {
            (void) printf("%*s%s", blanks, "", part);
            blanks = 0;
        }
        blanks += width - text_width(part) + COLUMN_GAP;
        more |= rests[i][0] != '\0';
    }
    (void) putchar('\n');
    return more;
}

/* A path or a long name goes under the row even from a wide column, since it is of most use in one piece. */
static bool goes_under_row(const char *cell, int width) {
    return width == 1 || (text_width(cell) > width && (width < TEXT_WIDTH_MIN || !strchr(cell, ' ')));
}

static void print_rows(const Table *table, const Shape *shape) {
    const size_t last = table->columns - 1;
    AUTO_FREE const char **rests = xcalloc(table->columns, sizeof *rests);

    for (size_t at = 0; at + last < table->cells.count; at += table->columns) {
        for (size_t i = 0; i <= last; i++)
            rests[i] = table->cells.items[at + i];
        const bool under = shape->last_may_move && goes_under_row(rests[last], shape->columns[last].width);
        while (print_line(shape, rests, table->columns - under))
            continue;
        if (under && !streq(rests[last], "-"))
            print_wrapped(rests[last], INDENT, shape->limit);
    }
}

void table_flush(Table *table) {
    if (table->cells.count <= ROWS_ALIGNED * table->columns)
        return;
    widen(table, table->wanted);
    CLEANUP(shape_done) Shape shape = shape_new(table);
    print_rows(table, &shape);
    strv_done(&table->cells);
    if (shape.limit != WIDTH_ANY)
        strv_extend(&table->cells, &table->headings);
}

void table_print(const Table *table) {
    CLEANUP(shape_done) Shape shape = shape_new(table);
    CLEANUP(strv_done) Strv left_out = { 0 }, notes = { 0 };

    print_rows(table, &shape);
    for (size_t i = 0; i < table->columns; i++)
        if (shape.columns[i].width == 0)
            strv_add(&left_out, table->headings.items[i]);
    AUTO_FREE char *names = strv_join(&left_out, ", ");
    strv_extend(&notes, &table->footnotes);
    if (left_out.count > 0)
        strv_addf(&notes, "No room for %s; --json has everything.", names);

    /* A program that reads the rows must find nothing else among them. */
    if (shape.limit == WIDTH_ANY) {
        (void) fflush(stdout);
        STRV_FOREACH (note, &notes)
            log_info("%s", note);
        return;
    }
    if (notes.count > 0)
        (void) putchar('\n');
    STRV_FOREACH (note, &notes)
        print_wrapped(note, 0, shape.limit);
}

void table_done(Table *table) {
    strv_done(&table->headings);
    strv_done(&table->cells);
    strv_done(&table->footnotes);
    free(TAKE(table->wanted));
}
