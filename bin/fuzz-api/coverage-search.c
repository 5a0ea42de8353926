/* The list is read twice: for what the rows are sorted by, and then for the rows of the page. */
#include "coverage-search.h"

#include <errno.h>

#include "base/list.h"
#include "base/text.h"
#include "coverage/brief.h"

const char *const row_order_names[ORDER_COUNT + 1] = {
    [ORDER_STORED] = "stored",       [ORDER_NAME] = "name",       [ORDER_EDGES] = "edges",
    [ORDER_UNREACHED] = "unreached", [ORDER_REACHED] = "reached",
};

typedef struct Match {
    size_t position; /* in the list */
    double rank;     /* the lowest comes first */
    char *name;      /* only for ORDER_NAME */
} Match;

typedef struct Finder {
    const RowSearch *search;
    size_t position; /* of the next row */
    LIST_OF(Match) matches;
    size_t capacity;
    const Match *page;
    json_t *rows;   /* has a place for each match of the page */
    size_t missing; /* how many of those are yet to be filled */
} Finder;

static void finder_done(Finder *finder) {
    LIST_FOREACH (match, &finder->matches)
        free(match->name);
    free(finder->matches.items);
    json_decref(finder->rows);
}

static bool row_matches(const RowSearch *search, const json_t *row) {
    const char *function = json_get_text(row, "function"), *file = json_get_text(row, "file");
    return (!search->file || streq_or_null(file, search->file)) &&
           (!search->reason || streq_or_null(json_get_text(row, "reason"), search->reason)) &&
           (!search->part || strcasestr(function ?: "", search->part) ||
            strcasestr(file ?: "", search->part));
}

static double rank_of(RowOrder order, const json_t *row) {
    const double measured = (double) MAX(json_get_count(row, "measured_edges"), 0);
    const double total = (double) MAX(json_get_count(row, "total_edges"), 0);

    switch (order) {
    case ORDER_EDGES:
        return -total;
    case ORDER_UNREACHED:
        return measured - total;
    case ORDER_REACHED:
        return total > 0 ? measured / total : 1;
    default:
        return 0;
    }
}

static bool note_match(void *context, json_t *row) {
    Finder *finder = context;
    const RowOrder order = finder->search->order;
    Match match = { .position = finder->position++, .rank = rank_of(order, row) };

    if (!row_matches(finder->search, row))
        return true;
    if (order == ORDER_NAME)
        match.name = coverage_brief_function(row) ?: xstrdup(json_get_text(row, "file") ?: "");
    if (finder->matches.count == finder->capacity) {
        finder->capacity = 2 * finder->capacity + 64;
        finder->matches.items = xreallocarray(finder->matches.items, finder->capacity, sizeof(Match));
    }
    finder->matches.items[finder->matches.count++] = match;
    return true;
}

static int compare_matches(const void *left, const void *right, void *reverse) {
    const Match *a = *(bool *) reverse ? right : left, *b = *(bool *) reverse ? left : right;
    const int order = a->name ? strverscmp(a->name, b->name) : (a->rank > b->rank) - (a->rank < b->rank);
    return order ?: (a->position > b->position) - (a->position < b->position);
}

static bool fill_page(void *context, json_t *row) {
    Finder *finder = context;

    for (size_t i = 0; i < json_array_size(finder->rows); i++)
        if (finder->page[i].position == finder->position) {
            (void) json_array_set(finder->rows, i, row);
            finder->missing--;
        }
    finder->position++;
    return finder->missing > 0;
}

int report_search(const CoverageReport *report, const RowSearch *search, json_t **ret_rows,
                  int64_t *ret_count) {
    CLEANUP(finder_done) Finder finder = { .search = search, .rows = must_have(json_array()) };

    int r = coverage_report_each(report, search->list, note_match, &finder);
    if (r >= 0 && (size_t) search->offset < finder.matches.count) {
        qsort_r(finder.matches.items, finder.matches.count, sizeof(Match), compare_matches,
                &(bool){ search->reverse });
        finder.page = finder.matches.items + search->offset;
        finder.missing = MIN(finder.matches.count - (size_t) search->offset, (size_t) search->limit);
        finder.position = 0;
        for (size_t i = 0; i < finder.missing; i++)
            (void) json_array_append_new(finder.rows, json_null());
        r = coverage_report_each(report, search->list, fill_page, &finder);
    }
    if (r < 0)
        return r;
    /* The next report has taken its place in between. */
    if (finder.missing > 0)
        return -ESTALE;
    *ret_rows = TAKE(finder.rows);
    *ret_count = (int64_t) finder.matches.count;
    return 0;
}
