/* The policy: how a target's next attempt should fuzz, and what the target is worth to the budget.
 * advise() looks at nothing but its argument. fuzzpipe-yield(7) has its rules in words. */
#pragma once

#include "policy/yield.h"
#include "target/target.h"

/* An attempt is planned to last no longer, unless its corpus takes long to load. */
#define LENGTH_MAX (10 * MINUTE)

/* A variant that may fuzz, or the one build of a target without variants. */
typedef struct Candidate {
    char *name; /* "" for the latter */
    EngineKind engine;
    unsigned sanitizers;
    unsigned levers; /* those that its engine has, and that the user has left to us */
} Candidate;

typedef struct Situation {
    Policy policy;
    unsigned levers;             /* those that the configuration allows */
    const Candidate *candidates; /* at least one, the main variant first */
    size_t candidate_count;
    const char *stamp;
    History history;
    int64_t campaign_id;
    bool keep_going;
    bool has_known_bug;
    int64_t restart_time; /* that we take from a finding to the start of the next attempt */
} Situation;

typedef struct Advice {
    size_t candidate;
    bool secondary; /* it is not the cheapest, whose figures are the campaign's */
    unsigned levers;
    int64_t kept, tried; /* as in Effort */
    bool carry_on;       /* past a finding, in fork mode */

    /* The attempt ends once it has run for length, and for so many times as long as its corpus took to load.
     * A length of ABSENT has it run on. */
    int64_t length;
    int64_t reloads;

    Trend trend;
    double yield; /* or ABSENT */
    int64_t age;  /* the CPU time that the target's present programs have had */
} Advice;

Advice advise(const Situation *situation);

/* Why the candidate's last attempt could not fuzz; NULL if it could. Such a candidate is left out for the
 * rest of the campaign, or until a program changes. */
const char *candidate_problem(const Situation *situation, const Candidate *candidate);
