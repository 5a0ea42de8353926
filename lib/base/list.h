/* An array that knows its length. */
#pragma once

#include "base/alloc.h"

/* Start one as { 0 }. */
#define LIST_OF(Type)                                                                                        \
    struct {                                                                                                 \
        __typeof__(Type) *items;                                                                             \
        size_t count;                                                                                        \
    }

#define LIST_FOREACH(item, list)                                                                             \
    for (__typeof__(*(list)->items) *(item) = (list)->items;                                                 \
         (item) && (item) < (list)->items + (list)->count; (item)++)

/* Appends an item. Room doubles whenever the count is a power of two, so the list must have grown only in
 * this way. It may have been shortened. */
#define LIST_ADD(list, ...)                                                                                  \
    do {                                                                                                     \
        __typeof__(list) list_ = (list);                                                                     \
        const __typeof__(*list_->items) item_ = __VA_ARGS__;                                                 \
        if ((list_->count & (list_->count - 1)) == 0)                                                        \
            list_->items = xreallocarray(list_->items, MAX(2 * list_->count, 1), sizeof item_);              \
        list_->items[list_->count++] = item_;                                                                \
    } while (0)

/* qsort() and bsearch(), which may not be given the NULL of an empty list. */
#define LIST_SORT(list, compare)                                                                             \
    ((list)->count > 0 ? qsort((list)->items, (list)->count, sizeof *(list)->items, compare) : (void) 0)
#define LIST_FIND(list, key, compare)                                                                        \
    ((list)->count > 0 ? bsearch(key, (list)->items, (list)->count, sizeof *(list)->items, compare) : NULL)

/* -1, 0 or 1, for those functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
