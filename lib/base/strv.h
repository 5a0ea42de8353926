/* A list of owned strings. Start it as { 0 }. Once anything has been added, items ends with NULL,
 * so it serves as an argument vector or as an environment. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

typedef struct Strv {
    char **items;
    size_t count;
} Strv;

#define STRV_FOREACH(item, strv)                                                                             \
    for (const char *const *item##_at = (const char *const *) (strv)->items, *(item) = NULL;                 \
         item##_at && ((item) = *item##_at); item##_at++)

void strv_take(Strv *strv, char *item);
void strv_add(Strv *strv, const char *item);
void strv_addf(Strv *strv, const char *format, ...) PRINTF(2, 3);
void strv_extend(Strv *strv, const Strv *more);

/* Adds each item up to the first NULL. */
void strv_add_array(Strv *strv, const char *const *items);
#define strv_add_all(strv, ...) strv_add_array(strv, (const char *const[]){ __VA_ARGS__, NULL })

bool strv_equal(const Strv *a, const Strv *b);
bool strv_contains(const Strv *strv, const char *item);
bool strv_contains_all(const Strv *strv, const Strv *items);
void strv_sort(Strv *strv);
char *strv_join(const Strv *strv, const char *separator);
void strv_done(Strv *strv);

/* An environment is a Strv of NAME=VALUE in which each name stands once. */
const char *env_get(const Strv *env, const char *name);
void env_set(Strv *env, const char *name, const char *value);
void env_put(Strv *env, const char *assignment);
void env_unset(Strv *env, const char *name);
void env_merge(Strv *env, const Strv *over);
