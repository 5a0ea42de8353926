/* Reading a list of any length, a page at a time. Each page is a query of its own, so output that nobody
 * reads holds no transaction open, which would keep the database's log from being emptied. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Pager {
    int64_t size;    /* how many rows to ask for next; 0 at the end */
    int64_t left;    /* until the limit */
    int64_t last_id; /* for the caller: the row that the next page follows; at first ABSENT */
} Pager;

/* limit may be ABSENT. */
Pager pager_new(int64_t limit);

/* After a page that had count rows. The list also ends if stdout has failed. */
void pager_turn(Pager *pager, size_t count);
