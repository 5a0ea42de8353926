#include "roster.h"

#include "base/text.h"

static bool has_key(const Fuzzer *fuzzer, Span key) {
    return fuzzer->key_size == span_size(key) && memcmp(fuzzer->key, key.at, span_size(key)) == 0;
}

static void drop(Roster *roster, size_t index) {
    fuzzer_free(roster->fuzzers[index]);
    for (roster->count--; index < roster->count; index++)
        roster->fuzzers[index] = roster->fuzzers[index + 1];
}

static bool make_room(Roster *roster) {
    for (size_t i = roster->count; roster->count == ROSTER_MAX && i-- > 0;)
        if (!roster->fuzzers[i]->engine)
            drop(roster, i);
    roster->overflowed |= roster->count == ROSTER_MAX;
    return roster->count < ROSTER_MAX;
}

static bool name_is_taken(const Roster *roster, const char *name) {
    for (size_t i = 0; i < roster->count; i++)
        if (roster->fuzzers[i]->name && streq(roster->fuzzers[i]->name, name))
            return true;
    return false;
}

/* Two series with the same labels would cost one of them. */
static char *unique_name(const Roster *roster, const char *key, Span wanted) {
    char *name = xstrndup(wanted.at, span_size(wanted));
    for (unsigned n = 1; name_is_taken(roster, name); n++)
        str_replace(&name, n == 1 ? xstrdup(key) : xasprintf("%s#%u", key, n));
    return name;
}

static Fuzzer *add(Roster *roster, Span key, Span name) {
    if (!make_room(roster))
        return NULL;
    Fuzzer *fuzzer = fuzzer_new(key, roster->events);
    if (!span_is_empty(key))
        fuzzer->name = unique_name(roster, fuzzer->key, name);
    roster->fuzzers[roster->count++] = fuzzer;
    roster_assign_targets(roster);
    return fuzzer;
}

Fuzzer *roster_get(Roster *roster, Span key, Span name) {
    size_t hash = 0;
    for (const char *at = key.at; at < key.end; at++)
        hash = hash * 33 + (unsigned char) *at;
    uint8_t *hint = &roster->hints[hash % ARRAY_SIZE(roster->hints)];
    if (*hint < roster->count && has_key(roster->fuzzers[*hint], key))
        return roster->fuzzers[*hint];

    for (size_t i = 0; i < roster->count; i++)
        if (has_key(roster->fuzzers[i], key)) {
            *hint = (uint8_t) i;
            return roster->fuzzers[i];
        }
    return add(roster, key, name);
}

void roster_drop_unnamed(Roster *roster) {
    for (size_t i = roster->count; i-- > 0;)
        if (!roster->fuzzers[i]->name)
            drop(roster, i);
    roster_assign_targets(roster);
}

void roster_assign_targets(Roster *roster) {
    size_t engines = 0;
    for (size_t i = 0; i < roster->count; i++)
        engines += roster->fuzzers[i]->engine != NULL;

    for (size_t i = 0; i < roster->count; i++) {
        Fuzzer *fuzzer = roster->fuzzers[i];
        const bool alone = engines == (fuzzer->engine ? 1 : 0);
        fuzzer->origin.target = roster->target && (alone || !fuzzer->name) ? roster->target : fuzzer->name;
    }
}

void roster_clear(Roster *roster) {
    while (roster->count > 0)
        drop(roster, roster->count - 1);
}
