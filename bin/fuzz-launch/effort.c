#include "effort.h"

#include "base/alloc.h"
#include "base/quantity.h"
#include "base/text.h"

enum {
    /* Engines also keep an input for running an old edge more often. */
    INPUTS_PER_EDGE = 3,
    /* A corpus that reaches less than this of what it did has been emptied or replaced. */
    KEPT_PERCENT = 90,
};

int64_t edges_of_inputs(int64_t inputs) {
    return (inputs + INPUTS_PER_EDGE - 1) / INPUTS_PER_EDGE;
}

void growth_note(Growth *growth, int64_t time, int64_t edges) {
    const size_t count = growth->count;

    if (edges <= (count > 0 ? growth->points[count - 1].edges : 0))
        return;
    /* The last point moves on until it is a fifth later than the one before it. */
    if (count < 2 ||
        (count < GROWTH_POINTS && growth->points[count - 1].time > growth->points[count - 2].time / 5 * 6))
        growth->count++;
    growth->points[growth->count - 1].time = time;
    growth->points[growth->count - 1].edges = edges;
}

int64_t growth_levelled_at(const Growth *growth) {
    for (size_t i = 0; i < growth->count; i++)
        if ((double) growth->points[i].edges >=
            (1 - PLATEAU_GROWTH) * (double) growth->points[growth->count - 1].edges)
            return growth->points[i].time;
    return 0;
}

/* Some edges are reached only by chance, or only by an input that is then set aside. They are found again at
 * each attempt, and are new only once. */
static int64_t edges_known(const Effort *effort, int64_t at_start, const History *history) {
    LIST_FOREACH (earlier, history)
        if (streq(earlier->variant, effort->variant) && !earlier->forked && !effort->forked &&
            earlier->edges != ABSENT)
            return at_start >= earlier->edges / 100 * KEPT_PERCENT ? MAX(at_start, earlier->edges) : at_start;
    return at_start;
}

void effort_count_edges(Effort *effort, const Growth *growth, int64_t new_inputs, const History *history) {
    if (growth->count == 0) {
        effort->edges = ABSENT;
        effort->new_edges = new_inputs > 0 ? edges_of_inputs(new_inputs) : new_inputs;
        effort->late_edges = new_inputs > 0 ? effort->new_edges / 2 : new_inputs;
        return;
    }

    const int64_t known = edges_known(effort, growth->points[0].edges, history);
    int64_t at_half = known;
    for (size_t i = 0; i < growth->count && growth->points[i].time <= effort->run_time / 2; i++)
        at_half = MAX(known, growth->points[i].edges);
    effort->edges = MAX(known, growth->points[growth->count - 1].edges);
    effort->new_edges = effort->edges - known;
    effort->late_edges = effort->edges - at_half;
}
