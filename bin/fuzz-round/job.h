/* One target's part in a round. */
#pragma once

#include "recipe.h"
#include "verbs.h"

typedef struct RoundJob {
    const char *target;
    const char *file;    /* the round file */
    const json_t *entry; /* this target's entry in the plan */
    Recipe recipe;
    Config host;
    bool canonical; /* the round is of the round file's own ref, and so publishes its corpus */
    char *name;     /* of its campaign's target */

    /* Both are empty for a target without variants. */
    Strv variants; /* those that can run; the main one first */
    Strv failed_variants;

    /* Absolute paths. */
    char *root;   /* of the lasting corpora */
    char *work;   /* holds the rest */
    char *inside; /* the recipe's directory in the checkout */
    char *queue;  /* the engine's corpus */
    char *config; /* a copy of the host's configuration, with only this target */
} RoundJob;

/* setup.c */
int setup_write(const RoundJob *job, Error *error);

/* Reads that configuration back, to sort the variants that were built into those that can run, and the rest.
 */
int setup_check_variants(RoundJob *job, Error *error);

/* The start of a command line for one of our programs, with the job's configuration. */
Strv setup_sibling(const RoundJob *job, const char *program);

/* Sets replay_command: what replays an input on that variant, from the top of a checkout. */
void setup_put_replay_command(const RoundJob *job, const char *variant, json_t *object);

/* figures.c: sets the figures of a result that come from the engine, and the build that they are of. first
 * holds the names that were in the queue before the campaign, as figures_list_queue() gives them. */
json_t *figures_list_queue(const RoundJob *job);
void figures_put(const RoundJob *job, const json_t *campaign, const json_t *first, json_t *result);

/* failures.c: sets the counts and the samples. */
int failures_put(const RoundJob *job, int64_t campaign_id, json_t *result, Error *error);
