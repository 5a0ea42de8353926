/* The stacks of a hung process, and which of them holds the hang. */
#pragma once

#include "common-stack.h"

/* A stack that may hold the hang: a thread's, or a goroutine's. Durations are in microseconds. */
typedef struct Candidate {
    CommonStack common;
    bool main;                       /* the main thread was on it */
    bool background;                 /* it is the engine's, a sanitizer's or Go's own */
    bool moving;                     /* it has been seen to run the program's own code */
    int64_t cpu;                     /* in all */
    int64_t stuck_cpu, stuck_asleep; /* since a frame last returned */
} Candidate;

enum {
    CANDIDATES_MAX = 512
};

/* Start it as { 0 }. */
typedef struct Candidates {
    Candidate items[CANDIDATES_MAX];
    size_t count;
} Candidates;

void candidates_done(Candidates *candidates);

/* Adds the sample to the candidate from whose stack it was taken, and returns that. NULL if the sample is of
 * no use. at_breakpoint says that the thread ran into a breakpoint. */
Candidate *candidates_add_sample(Candidates *candidates, const Backtrace *sample, bool at_breakpoint);

/* The likeliest to hold the hang, or NULL if there is none. That is the one that used most CPU. If none is
 * busy, one that runs the program's own code comes first, and then the main thread. A background stack is
 * chosen only if there is no other. */
const Candidate *candidates_choose(const Candidates *candidates);

void candidate_add_time(Candidate *candidate, int64_t cpu, int64_t asleep);

/* Whether no frame has returned for so long that we believe that none will. */
bool candidate_is_settled(const Candidate *candidate);
