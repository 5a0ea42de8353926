/* run --baseline and --new-only: which of a campaign's bugs are the fault of the change under test. */
#pragma once

#include "campaign/summary.h"
#include "verbs.h"

typedef struct Gate {
    const Call *call;
    int signals;
    Strv known; /* the ids of the bugs that were not fixed in the state when we began */

    /* For the campaign at hand. */
    char *program;
    char *baseline; /* NULL if there is none, or it lacks this fuzzer */
    Strv baseline_arguments;
    Strv tried;   /* the inputs that have been replayed */
    Strv sites;   /* BUG/SITE=old once the baseline has failed likewise on an input of that site, else =new */
    json_t *bugs; /* by id: the index of its Ruling */
    bool has_failed;
} Gate;

static inline bool gate_is_wanted(const Call *call) {
    return call->baseline || call->new_only;
}

/* These return the exit status. The database is open. */
int gate_open(Gate *gate, const Call *call, bool has_folder);

/* Before each campaign. env is what that adds to the target's variables. */
int gate_begin(Gate *gate, const Target *target, const Strv *env);

/* While it runs: judges the bugs that it has not met before. Returns whether the gate has failed, or
 * -ECANCELED if we have been asked to stop. */
int gate_look(Gate *gate, const Campaign *campaign);

/* Once it has been triaged: judges all, says what came of it, and returns the exit status. With --json it
 * adds that to object instead. */
int gate_conclude(Gate *gate, const Summary *summary, json_t *object);

/* The engine could not get past a bug, which is for the gate to judge like any other. */
bool gate_is_hardly_tested(const Summary *summary);

void gate_done(Gate *gate);
