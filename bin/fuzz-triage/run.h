/* One run of the command on one input. */
#pragma once

#include "base/buffer.h"
#include "differential/transcript.h"
#include "options.h"

#define NO_DEADLINE INT64_MAX

typedef enum InputOutcome {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_INCONCLUSIVE,
} InputOutcome;

typedef struct InputRun {
    InputOutcome outcome;
    int64_t duration;
    Buffer report;
    Signature signature; /* only if it failed */
    json_t *answers;     /* from modules_ask(), or NULL */
} InputRun;

typedef struct RunLimits {
    int64_t budget;   /* of scheduled time */
    int64_t deadline; /* monotonic; a run that reaches it is inconclusive */
    bool skips_stack; /* nobody will ask where a run hangs */
} RunLimits;

/* Returns the descriptor of our signals, or a negative errno. */
int run_open_signals(Error *error);

/* Returns 0, or a negative errno if the command could not run or we were told to stop.
 * Either way, no descendant is left. */
int run_once(const Options *options, int signals, const char *input, RunLimits limits, InputRun *ret_run,
             Error *error);

/* The same for a run with several inputs, extra variables or a transcript. */
typedef struct Invocation {
    const Strv *inputs;
    const Strv *env;        /* over the target's own; may be NULL */
    Transcript *transcript; /* is given each line; may be NULL */
} Invocation;

int run_invoke(const Options *options, int signals, const Invocation *invocation, RunLimits limits,
               InputRun *ret_run, Error *error);

void input_run_done(InputRun *run);
