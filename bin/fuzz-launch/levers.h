/* Which levers to pull, by what they have paid on one target.
 *
 * A target has a set of levers that it keeps. On a plateau, one attempt is a trial: it has one lever more, or
 * one less. If it finds more for its time than the attempt before it, its set is kept from then on.
 * So it is if both find nothing, and the trial does without a lever other than the dictionary. */
#pragma once

#include "policy/lever.h"
#include "policy/yield.h"

/* These reach edges sooner, at the price of trying less with the edges that have been reached. */
#define LEVERS_THAT_NARROW (LEVER_BIT(LEVER_EDGES_ONLY) | LEVER_BIT(LEVER_NEWEST_FIRST))

typedef struct LeverChoice {
    unsigned kept;
    unsigned tried;  /* the one lever in which the next attempt differs from those; or 0 */
    unsigned usable; /* the free levers, less those that have made an attempt on this build fail */
} LeverChoice;

/* It looks at nothing but its arguments. history is the target's whole one, since what has paid on one build
 * is likely to pay on the next. */
LeverChoice levers_choose(const History *history, unsigned free_levers, bool on_plateau);

/* Those of an attempt's levers that may be why it has failed, for no fault of an input. */
unsigned levers_to_blame(unsigned levers, bool ran_inputs);
