#include "policy/yield.h"

#include "base/alloc.h"
#include "base/quantity.h"
#include "base/text.h"

/* The part of the budget that goes by priority alone. A plateau often ends by itself. */
#define FLOOR 0.2
#define EDGES_PER_BUG 20.0
/* Each target is credited with edges that it has not found: this part of what the median target has lately
 * found, or the minimum. Of those that find nothing, the one that has had the least time then gets the most.
 */
#define HOPED_PART 0.25
#define HOPED_MIN 0.5

const char *const trend_names[TREND_COUNT + 1] = {
    [TREND_NONE] = "",           [TREND_NEW] = "new",     [TREND_GROWING] = "growing",
    [TREND_PLATEAU] = "plateau", [TREND_DYING] = "dying", [TREND_UNMEASURED] = "unmeasured",
};

double effort_worth(const Effort *effort) {
    return (double) MAX(effort->new_edges, 0) + EDGES_PER_BUG * (double) effort->new_bugs;
}

History history_of_build(const History *history, const char *stamp) {
    History latest = { history->items, 0 };
    while (latest.count < history->count && streq(history->items[latest.count].stamp, stamp))
        latest.count++;
    return latest;
}

/* What an effort has found in the last part of its time, from 0 to 1. */
static double worth_of_part(const Effort *effort, double part) {
    const double late = (double) MAX(effort->late_edges, 0), early = effort_worth(effort) - late;
    return part <= 0.5 ? late * 2 * part : late + early * (2 * part - 1);
}

double history_yield(const History *history) {
    const int64_t wanted = history->count > 0 ? history->items[0].age / 2 : 0;
    bool measured = false;
    int64_t counted = 0;
    double worth = 0;

    LIST_FOREACH (effort, history) {
        const int64_t time = MIN(effort->cpu_time, wanted - counted);
        measured |= effort->new_edges != ABSENT || effort->new_bugs > 0;
        worth += time > 0 ? worth_of_part(effort, (double) time / (double) effort->cpu_time) : 0;
        counted += time;
    }
    return measured && counted > 0 ? worth * SECOND / (double) counted : ABSENT;
}

bool history_is_on_plateau(const History *history) {
    int64_t edges = 0;

    LIST_FOREACH (effort, history)
        edges = MAX(edges, effort->edges);
    const double seconds = history->count > 0 ? (double) history->items[0].age / 2 / SECOND : 0;
    return history_yield(history) * seconds <= PLATEAU_GROWTH * (double) edges;
}

static bool has_yield(const Claimant *claimant) {
    return claimant->trend == TREND_GROWING || claimant->trend == TREND_PLATEAU;
}

static double later_half(const Claimant *claimant) {
    return (double) MAX(claimant->age, MSEC) / 2 / SECOND;
}

static int compare_doubles(const void *a, const void *b) {
    const double first = *(const double *) a, second = *(const double *) b;
    return (first > second) - (first < second);
}

static double hoped_edges(const Claimant *claimants, size_t count) {
    AUTO_FREE double *found = xcalloc(count + 1, sizeof *found);
    size_t known = 0;

    for (size_t i = 0; i < count; i++)
        if (has_yield(&claimants[i]))
            found[known++] = claimants[i].yield * later_half(&claimants[i]);
    qsort(found, known, sizeof *found, compare_doubles);
    return MAX(HOPED_PART * found[known > 0 ? (known - 1) / 2 : 0], HOPED_MIN);
}

/* A new target is taken to be as good as the best, and one that cannot be measured to be average. */
static void expect_yields(const Claimant *claimants, size_t count, double *ret_yields) {
    const double hoped = hoped_edges(claimants, count);
    double best = 0, sum = 0, known = 0;

    for (size_t i = 0; i < count; i++)
        if (has_yield(&claimants[i])) {
            ret_yields[i] = claimants[i].yield + hoped / later_half(&claimants[i]);
            best = MAX(best, ret_yields[i]);
            sum += ret_yields[i];
            known++;
        }
    for (size_t i = 0; i < count; i++)
        if (claimants[i].trend == TREND_DYING)
            ret_yields[i] = 0;
        else if (known == 0)
            ret_yields[i] = 1;
        else if (!has_yield(&claimants[i]))
            ret_yields[i] = claimants[i].trend == TREND_UNMEASURED ? sum / known : best;
}

/* Passes what some cannot use on to the others, in proportion. */
static void cap_portions(int64_t millicores, const Claimant *claimants, size_t count, double *portions) {
    AUTO_FREE bool *capped = xcalloc(count + 1, sizeof *capped);

    for (bool again = true; again;) {
        double spare = 1, open = 0;
        again = false;
        for (size_t i = 0; i < count; i++) {
            const double most = (double) claimants[i].millicores / (double) millicores;
            if (!capped[i] && portions[i] > most) {
                portions[i] = most;
                capped[i] = again = true;
            }
            spare -= capped[i] ? portions[i] : 0;
            open += capped[i] ? 0 : portions[i];
        }
        for (size_t i = 0; again && i < count; i++)
            portions[i] *= capped[i] ? 1 : spare / open;
    }
}

void yield_divide(int64_t millicores, const Claimant *claimants, size_t count, double *ret_portions) {
    AUTO_FREE double *yields = xcalloc(count + 1, sizeof *yields);
    double priorities = 0, claims = 0;

    expect_yields(claimants, count, yields);
    for (size_t i = 0; i < count; i++) {
        priorities += (double) claimants[i].priority;
        claims += (double) claimants[i].priority * yields[i];
    }
    for (size_t i = 0; i < count; i++) {
        const double priority = (double) claimants[i].priority, even = priority / priorities;
        ret_portions[i] = claims > 0 ? FLOOR * even + (1 - FLOOR) * priority * yields[i] / claims : even;
    }
    cap_portions(MAX(millicores, 1), claimants, count, ret_portions);
}
