/* Between the launcher and its policy: gathers what advise() needs, carries out its advice, and keeps the
 * history of what came of it. */
#pragma once

#include "advice.h"
#include "effort.h"

typedef struct Launch Launch;
typedef struct Result Result;

typedef struct Steering {
    LIST_OF(Candidate) candidates;
    Strv unusable; /* NAME=WHY, for each variant that is no candidate */
    char *stamp;
    History history;
    Advice advice;
    bool ends_turns;      /* the campaign has no slice of the user's, so each attempt is a turn */
    bool tries_otherwise; /* the attempt has failed, and the next is to do without its variant or levers */
    Effort effort;        /* of the attempt that has begun */
    int64_t next_look;
} Steering;

void steering_done(Steering *steering);

/* Lists the candidates of launch->target, which has just been read. Fails if there is none. */
int steer_survey(Launch *launch);

/* Turns launch->target and launch->run into what the policy advises. Call it once for each survey, and again
 * after steer_reject(). */
int steer_choose(Launch *launch);

/* The chosen variant cannot start, for the reason in launch->error. Returns whether there is another. */
bool steer_reject(Launch *launch);

/* Stores in the campaign's row what the policy makes of its target now. */
int steer_report(Launch *launch);

/* For a campaign that waits: reports again from time to time, since triage may have named a bug meanwhile, or
 * the target may have been rebuilt. */
void steer_while_waiting(Launch *launch);

/* When the attempt should end, counted from its start; INT64_MAX for never, or for not yet known. */
int64_t steer_deadline(const Launch *launch, const Result *result);

/* Whether another variant, or the same without levers, may do what this attempt has failed to. */
bool steer_can_avoid(const Launch *launch, const Result *result, Reason reason, bool recurs);

/* Each within a transaction. problem says why the attempt's variant or levers are not to be used again, or is
 * NULL. */
int steer_begin(Launch *launch);
int steer_end(Launch *launch, const Result *result, Reason reason, const char *problem);
