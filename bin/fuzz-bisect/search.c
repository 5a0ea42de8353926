#include "search.h"

enum {
    /* Most bugs are recent, so we step back from the newest commit, each time so many times as far. */
    STRIDE = 4,
    /* With so many commits without a verdict between the bounds, the rest among them are left untried. */
    UNKNOWN_MAX = 24,
};

/* Neighbours that are all untried. */
typedef struct Gap {
    size_t first;
    size_t count;
} Gap;

Bounds search_bounds(const Line *line) {
    Bounds bounds = { 0, 0 };
    for (; bounds.before < line->count && line->places[bounds.before].side != SIDE_BEFORE; bounds.before++)
        if (line->places[bounds.before].side == SIDE_AFTER)
            bounds.after = bounds.before;
    return bounds;
}

static size_t distance(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

/* A hint, or else the built commit that is nearest to the middle. */
static size_t find_cheap(const Line *line, size_t first, size_t end) {
    const size_t middle = (first + end) / 2;
    size_t best = SEARCH_DONE;

    for (size_t i = first; i < end; i++) {
        const Place *place = &line->places[i];
        if (place->side == SIDE_UNTRIED && place->is_hint)
            return i;
        if (place->side == SIDE_UNTRIED && place->is_built &&
            (best == SEARCH_DONE || distance(i, middle) < distance(best, middle)))
            best = i;
    }
    return best;
}

static size_t step_back(const Line *line) {
    size_t oldest = line->count - 1;

    while (line->places[oldest].side == SIDE_UNTRIED)
        oldest--;
    if (oldest == line->count - 1)
        return SEARCH_DONE;
    const size_t next = oldest == 0 ? 1 : oldest * STRIDE;
    return next < line->count ? next : line->count - 1;
}

/* With nothing known to lie before the turn, a recent gap counts for more: old commits seldom build today. */
static bool is_better_gap(Gap gap, Gap best, bool is_bounded) {
    return is_bounded || best.count == 0 ? gap.count > best.count
                                         : gap.count * best.first > best.count * gap.first;
}

/* A gap beside a bound comes first, since a verdict there is sure to move that bound. */
static size_t split_gap(const Line *line, Bounds bounds) {
    Gap outer = { 0 }, inner = { 0 }, gap = { bounds.after + 1, 0 };
    size_t unknown = 0;

    for (size_t i = bounds.after + 1; i <= bounds.before; i++) {
        if (i < bounds.before && line->places[i].side == SIDE_UNTRIED) {
            gap.count++;
            continue;
        }
        Gap *best = unknown == 0 || i == bounds.before ? &outer : &inner;
        if (is_better_gap(gap, *best, bounds.before < line->count))
            *best = gap;
        unknown += i < bounds.before;
        gap = (Gap){ i + 1, 0 };
    }
    if (outer.count > 0)
        return outer.first + outer.count / 2;
    return inner.count > 0 && unknown < UNKNOWN_MAX ? inner.first + inner.count / 2 : SEARCH_DONE;
}

size_t search_narrow(const Line *line) {
    const Bounds bounds = search_bounds(line);

    size_t next = find_cheap(line, bounds.after + 1, bounds.before);
    if (next == SEARCH_DONE && bounds.before == line->count)
        next = step_back(line);
    return next == SEARCH_DONE ? split_gap(line, bounds) : next;
}

/* From a stretch that has had no verdict, and few tries. */
static size_t find_untried(const Line *line, size_t first, size_t end) {
    size_t unknown = 0;

    for (size_t i = first; i < end; i++) {
        unknown += line->places[i].side == SIDE_UNKNOWN;
        if (line->places[i].side == SIDE_AFTER)
            return SEARCH_DONE;
    }
    const size_t cheap = find_cheap(line, first, end);
    const size_t choices[] = { cheap,   (first + end) / 2,     first,
                               end - 1, (3 * first + end) / 4, (first + 3 * end) / 4 };
    for (size_t i = 0; i < sizeof choices / sizeof *choices && unknown < 5; i++)
        if (choices[i] != SEARCH_DONE && line->places[choices[i]].side == SIDE_UNTRIED)
            return choices[i];
    return SEARCH_DONE;
}

size_t search_doubt(const Line *line, int suspicion) {
    const size_t after = search_bounds(line).after;
    size_t best = SEARCH_DONE, longest = 0;

    for (size_t first = 0, i = 0; i < after; i++) {
        if (line->places[i].suspicion < suspicion)
            continue;
        const size_t untried = find_untried(line, first, i + 1);
        if (untried != SEARCH_DONE && i + 1 - first > longest) {
            best = untried;
            longest = i + 1 - first;
        }
        first = i + 1;
    }
    return best;
}
