/* An array that knows its length. */
#pragma once

#include <stddef.h>

/* Start one as { 0 }. */
#define LIST_OF(Type)                                                                                        \
    struct {                                                                                                 \
        __typeof__(Type) *items;                                                                             \
        size_t count;                                                                                        \
    }

#define LIST_FOREACH(item, list)                                                                             \
    for (__typeof__(*(list)->items) *(item) = (list)->items;                                                 \
         (item) && (item) < (list)->items + (list)->count; (item)++)
