/* What a target has lately found for its CPU time, and the part of the budget that this earns it.
 * These functions look at nothing but their arguments. fuzzpipe-yield(7) has the rules in words. */
#pragma once

#include "base/list.h"
#include "policy/standing.h"

/* A target is on a plateau if the later half of its time has added no more than this to its edges. */
#define PLATEAU_GROWTH 0.05
/* It has dried up if that is no more than this. */
#define DRY_GROWTH 0.005

/* What one attempt has cost and found. The fields are columns of the table effort. */
typedef struct Effort {
    int64_t id;
    int64_t campaign_id;
    char *stamp;    /* changes whenever any of the target's programs does */
    char *variant;  /* "" for a target without variants */
    int64_t levers; /* the set that it pulled; see policy/lever.h */
    int64_t kept;   /* the set that its target kept at the time; ABSENT unless the attempt was to explore */
    int64_t tried;  /* the lever that was on trial, by its being there or not; or 0 */
    bool forked;
    bool estimated; /* its edges stand for a count of inputs; this is not stored */

    int64_t age;      /* the CPU time of the target's attempts with this stamp, up to the end of this one */
    int64_t cpu_time; /* with that of the replays that checked its inputs */
    int64_t run_time; /* of the engine */
    int64_t planned;  /* the time for which it was meant to run */
    int64_t reload_time; /* until it had got through its corpus; ABSENT if it did not say */

    int64_t edges;      /* the most that its variant has counted; ABSENT if its engine counts none */
    int64_t new_edges;  /* ABSENT if there is no telling */
    int64_t late_edges; /* those of them that came in its second half */
    int64_t new_bugs;
    int64_t failures; /* each time that an input has failed, be it a new one or not */
    char *problem;    /* why its variant or its levers are not to be used again; or NULL */
} Effort;

/* A target's latest efforts, newest first. */
typedef LIST_OF(Effort) History;

typedef enum Trend {
    TREND_NONE, /* the policy is not yield */
    TREND_NEW,
    TREND_GROWING,
    TREND_PLATEAU,
    TREND_DYING, /* on a known bug */
    TREND_UNMEASURED,
    TREND_COUNT,
} Trend;

/* Ends with NULL. The name of TREND_NONE is empty. */
extern const char *const trend_names[TREND_COUNT + 1];

/* What an effort has found, in edges. */
double effort_worth(const Effort *effort);

/* The newest efforts, as far back as they have this stamp. It borrows them. */
History history_of_build(const History *history, const char *stamp);

/* Edges for each CPU-second, over the later half of a history of one build. ABSENT if nothing is known. */
double history_yield(const History *history);

/* Whether the coverage of that history grows only slowly, or not at all. */
bool history_is_on_plateau(const History *history);

/* A campaign that takes turns, as the policy sees it. */
typedef struct Claimant {
    int64_t priority;
    int64_t millicores;
    Trend trend;
    double yield;
    int64_t age; /* of its newest effort */
} Claimant;

/* Gives each of count campaigns its portion of so many millicores, from 0 to 1. A portion is a floor, plus a
 * part of the rest by priority times yield. None is more than the campaign's own cores can use, so the
 * portions add up to less than 1 if all the campaigns fit. */
void yield_divide(int64_t millicores, const Claimant *claimants, size_t count, double *ret_portions);
