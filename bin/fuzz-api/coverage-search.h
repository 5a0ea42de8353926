/* Finds one page of a coverage report's list, which may have 100,000 rows, without keeping them all. */
#pragma once

#include "coverage/report.h"

typedef enum RowOrder {
    ORDER_STORED,
    ORDER_NAME,      /* the function's short one, or else the file's path */
    ORDER_EDGES,     /* the most first */
    ORDER_UNREACHED, /* the most first */
    ORDER_REACHED,   /* the least part of its edges first */
    ORDER_COUNT,
} RowOrder;

/* Ends with NULL. */
extern const char *const row_order_names[ORDER_COUNT + 1];

/* Each text may be NULL, which every row matches. */
typedef struct RowSearch {
    ReportList list;
    const char *part; /* of the function or the file, in either case */
    const char *file; /* the whole path; it is only compared */
    const char *reason;
    RowOrder order;
    bool reverse;
    int64_t offset;
    int64_t limit;
} RowSearch;

/* Gives the page as an array, and how many rows match in all. Fails as the report does. */
int report_search(const CoverageReport *report, const RowSearch *search, json_t **ret_rows,
                  int64_t *ret_count);
