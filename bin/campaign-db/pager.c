#include "pager.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/quantity.h"

enum {
    PAGE_ROWS = 100
};

Pager pager_new(int64_t limit) {
    const int64_t left = limit == ABSENT ? INT64_MAX : limit;
    return (Pager){ MIN(left, PAGE_ROWS), left, ABSENT };
}

void pager_turn(Pager *pager, size_t count) {
    const bool has_ended = (int64_t) count < pager->size || ferror(stdout);
    pager->left -= (int64_t) count;
    pager->size = has_ended ? 0 : MIN(pager->left, PAGE_ROWS);
}
