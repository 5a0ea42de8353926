#include "fuzzer-set.h"

#include "base/text.h"

static bool has_key(const Fuzzer *fuzzer, Span key) {
    return fuzzer->key_size == span_size(key) && memcmp(fuzzer->key, key.at, span_size(key)) == 0;
}

static void drop(FuzzerSet *set, size_t index) {
    fuzzer_free(set->items[index]);
    for (set->count--; index < set->count; index++)
        set->items[index] = set->items[index + 1];
}

static bool make_room(FuzzerSet *set) {
    for (size_t i = set->count; set->count == FUZZERS_MAX && i-- > 0;)
        if (!set->items[i]->engine)
            drop(set, i);
    set->overflowed |= set->count == FUZZERS_MAX;
    return set->count < FUZZERS_MAX;
}

static bool name_is_taken(const FuzzerSet *set, const char *name) {
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i]->name && streq(set->items[i]->name, name))
            return true;
    return false;
}

/* Of two series with the same labels, one would be lost. */
static char *unique_name(const FuzzerSet *set, const char *key, Span wanted) {
    char *name = xstrndup(wanted.at, span_size(wanted));
    for (unsigned n = 1; name_is_taken(set, name); n++)
        str_replace(&name, n == 1 ? xstrdup(key) : xasprintf("%s#%u", key, n));
    return name;
}

static Fuzzer *add(FuzzerSet *set, Span key, Span name) {
    if (!make_room(set))
        return NULL;
    Fuzzer *fuzzer = fuzzer_new(key, set->events);
    if (!span_is_empty(key))
        fuzzer->name = unique_name(set, fuzzer->key, name);
    set->items[set->count++] = fuzzer;
    fuzzer_set_assign_targets(set);
    return fuzzer;
}

Fuzzer *fuzzer_set_get(FuzzerSet *set, Span key, Span name) {
    size_t hash = 0;
    for (const char *at = key.at; at < key.end; at++)
        hash = hash * 33 + (unsigned char) *at;
    uint8_t *cached = &set->index_cache[hash % ARRAY_SIZE(set->index_cache)];
    if (*cached < set->count && has_key(set->items[*cached], key))
        return set->items[*cached];

    for (size_t i = 0; i < set->count; i++)
        if (has_key(set->items[i], key)) {
            *cached = (uint8_t) i;
            return set->items[i];
        }
    return add(set, key, name);
}

void fuzzer_set_drop_unnamed(FuzzerSet *set) {
    for (size_t i = set->count; i-- > 0;)
        if (!set->items[i]->name)
            drop(set, i);
    fuzzer_set_assign_targets(set);
}

void fuzzer_set_assign_targets(FuzzerSet *set) {
    size_t engines = 0;
    for (size_t i = 0; i < set->count; i++)
        engines += set->items[i]->engine != NULL;

    for (size_t i = 0; i < set->count; i++) {
        Fuzzer *fuzzer = set->items[i];
        const bool alone = engines == (fuzzer->engine ? 1 : 0);
        fuzzer->origin.target = set->target && (alone || !fuzzer->name) ? set->target : fuzzer->name;
    }
}

void fuzzer_set_clear(FuzzerSet *set) {
    while (set->count > 0)
        drop(set, set->count - 1);
}
