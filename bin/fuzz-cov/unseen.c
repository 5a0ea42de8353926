/* libFuzzer says at its start:
 *
 *   INFO: Loaded 2 modules   (91 inline 8-bit counters): 3 [0x5f2fb0, 0x5f2fb3), 88 [0x5fc428, 0x5fc480),
 *   INFO: 64 Extra Counters
 *
 * We compare addresses and not sums, since a table of ours may be one that libFuzzer has not loaded. */
#include "unseen.h"

#include "base/span.h"

static int64_t overlap(uint64_t start, uint64_t end, uint64_t table, size_t size) {
    const uint64_t from = MAX(start, table), to = MIN(end, table + size);
    return from < to ? (int64_t) (to - from) : 0;
}

static int64_t seen_between(uint64_t start, uint64_t end, const Tables *tables) {
    int64_t seen = 0;
    for (size_t i = 0; i < tables->count; i++) {
        const ElfImage *image = tables->items[i].image;
        const uint64_t bias = tables->items[i].bias;
        seen += overlap(start, end, image->table + bias, image->edges - image->go_edges) +
                overlap(start, end, image->go_table + bias, image->go_edges);
    }
    return seen;
}

/* text follows "INFO: Loaded N modules". ABSENT if something else was printed into the line. */
static int64_t unseen_of_modules(Span text, const Tables *tables) {
    int64_t left = span_count_after(text, "("), unseen = 0;

    if (!span_take_through(&text, " inline 8-bit counters): "))
        return ABSENT;
    while (left > 0) {
        const int64_t size = span_take_count(&text);
        if (size == ABSENT || !span_take(&text, " ["))
            return ABSENT;
        const uint64_t start = strtoull(text.at, NULL, 16);
        unseen += MAX(size - seen_between(start, start + (uint64_t) size, tables), 0);
        left -= size;
        (void) span_take_through(&text, "), ");
    }
    return left == 0 ? unseen : ABSENT;
}

int64_t unseen_count(const char *output, size_t size, const Tables *tables) {
    int64_t unseen = 0, extra = 0;
    bool said = false;

    for (Span rest = span_of(output, size); span_take_through(&rest, "INFO: ");) {
        const bool loaded = span_take(&rest, "Loaded ");
        const int64_t count = span_take_count(&rest);
        if (count != ABSENT && loaded && span_take(&rest, " modules ")) {
            unseen = unseen_of_modules(rest, tables);
            said = true;
        } else if (count != ABSENT && !loaded && span_take(&rest, " Extra Counters")) {
            extra = count;
            said = true;
        }
    }
    return said && unseen != ABSENT ? unseen + extra : ABSENT;
}
