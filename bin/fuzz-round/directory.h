/* The directory of a round that is under way. The functions that take a lock return its descriptor,
 * or a negative errno: -EAGAIN if someone else has it. */
#pragma once

#include "round/rounds.h"

#define DIRECTORY_PLAN "plan.json"
#define DIRECTORY_RESULTS "results"
#define DIRECTORY_WORK "work"

/* Locks the directory exclusively. It must be new, empty, or that of an earlier round. */
int directory_begin(const char *directory, Error *error);

/* Removes what the earlier round has left, and writes the plan. */
int directory_set_plan(const char *directory, const json_t *plan, Error *error);

/* Reads the plan, under a shared lock that keeps it from being replaced. */
int directory_join(const char *directory, json_t **ret_plan, Error *error);

/* Opens path, which it makes if need be, and locks it by flock(2). */
int lock_take(const char *path, int operation, Error *error);

/* Logs the error, and returns the exit status for r. */
int round_fail(int r, const Error *error);
