/* The stacks of a hung process, and which of them holds the hang. */
#pragma once

#include "fold.h"

/* A stack that may hold the hang: a thread's, or a goroutine's. Durations are in microseconds. */
typedef struct Suspect {
    Fold fold;
    bool main;                       /* the main thread was on it */
    bool background;                 /* it is the engine's, a sanitizer's or Go's own */
    bool moving;                     /* it has been seen to run the program's own code */
    int64_t cpu;                     /* in all */
    int64_t stuck_cpu, stuck_asleep; /* since a frame last returned */
} Suspect;

enum {
    SUSPECTS_MAX = 512
};

/* Start it as { 0 }. */
typedef struct Suspects {
    Suspect items[SUSPECTS_MAX];
    size_t count;
} Suspects;

void suspects_done(Suspects *suspects);

/* Adds the sample to the candidate from whose stack it was taken, and returns that. NULL if the sample is of
 * no use. at_breakpoint says that the thread ran into a breakpoint. */
Suspect *suspects_add_sample(Suspects *suspects, const Stack *sample, bool at_breakpoint);

/* The likeliest to hold the hang, or NULL if there is none. That is the one that used most CPU. If none is
 * busy, one that runs the program's own code comes first, and then the main thread. A background stack is
 * chosen only if there is no other. */
const Suspect *suspects_choose(const Suspects *suspects);

void suspect_add_time(Suspect *suspect, int64_t cpu, int64_t asleep);

/* Whether no frame has returned for so long that we believe that none will. */
bool suspect_is_settled(const Suspect *suspect);
