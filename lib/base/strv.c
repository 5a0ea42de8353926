#include "base/strv.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

void strv_take(Strv *strv, char *item) {
    strv->items = xreallocarray(strv->items, strv->count + 2, sizeof(char *));
    strv->items[strv->count++] = item;
    strv->items[strv->count] = NULL;
}

void strv_add(Strv *strv, const char *item) {
    strv_take(strv, xstrdup(item));
}

void strv_addf(Strv *strv, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    strv_take(strv, xvasprintf(format, ap));
    va_end(ap);
}

void strv_add_array(Strv *strv, const char *const *items) {
    for (; items && *items; items++)
        strv_add(strv, *items);
}

void strv_extend(Strv *strv, const Strv *more) {
    strv_add_array(strv, (const char *const *) more->items);
}

bool strv_equal(const Strv *a, const Strv *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = strcmp(a->items[i], b->items[i]) == 0;
    return equal;
}

bool strv_contains(const Strv *strv, const char *item) {
    STRV_FOREACH (s, strv)
        if (streq(s, item))
            return true;
    return false;
}

static int compare_items(const void *a, const void *b) {
    return strcmp(*(char *const *) a, *(char *const *) b);
}

bool strv_contains_all(const Strv *strv, const Strv *items) {
    STRV_FOREACH (item, items)
        if (!strv_contains(strv, item))
            return false;
    return true;
}

void strv_sort(Strv *strv) {
    if (strv->count > 1)
        qsort(strv->items, strv->count, sizeof(char *), compare_items);
}

char *strv_join(const Strv *strv, const char *separator) {
    Buffer joined = { 0 };
    for (size_t i = 0; i < strv->count; i++)
        buffer_printf(&joined, "%s%s", i > 0 ? separator : "", strv->items[i]);
    return buffer_take(&joined);
}

void strv_done(Strv *strv) {
    for (size_t i = 0; i < strv->count; i++)
        free(strv->items[i]);
    free(strv->items);
    *strv = (Strv){ 0 };
}

/* The slot of the variable whose name is text up to its first '=', or NULL. */
static char **env_find(const Strv *env, const char *text) {
    const size_t size = strcspn(text, "=");
    for (size_t i = 0; i < env->count; i++)
        if (strncmp(env->items[i], text, size) == 0 && env->items[i][size] == '=')
            return &env->items[i];
    return NULL;
}

const char *env_get(const Strv *env, const char *name) {
    char **slot = env_find(env, name);
    return slot ? strchr(*slot, '=') + 1 : NULL;
}

void env_put(Strv *env, const char *assignment) {
    char **slot = env_find(env, assignment);
    if (slot)
        str_replace(slot, xstrdup(assignment));
    else
        strv_add(env, assignment);
}

void env_set(Strv *env, const char *name, const char *value) {
    AUTO_FREE char *assignment = xasprintf("%s=%s", name, value);
    env_put(env, assignment);
}

void env_unset(Strv *env, const char *name) {
    char **slot = env_find(env, name);
    if (!slot)
        return;
    free(*slot);
    memmove(slot, slot + 1, (size_t) (env->items + env->count - slot) * sizeof(char *));
    env->count--;
}

void env_merge(Strv *env, const Strv *over) {
    STRV_FOREACH (assignment, over)
        env_put(env, assignment);
}
