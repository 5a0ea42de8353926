/* One target's part in a round. */
#pragma once

#include "recipe.h"
#include "verbs.h"

typedef struct Job {
    const char *target;
    const char *file;    /* the round file */
    const json_t *entry; /* the plan's */
    Recipe recipe;
    Config host;
    bool canonical;
    char *name; /* of its campaign's target */

    /* Absolute paths. */
    char *root;   /* of the lasting corpora */
    char *work;   /* holds the rest */
    char *inside; /* the recipe's directory in the checkout */
    char *queue;  /* the engine's corpus */
    char *config; /* the host's, with this target in place of its own */
} Job;

/* setup.c */
int setup_write(const Job *job, Error *error);

/* The start of a command for one of our programs that reads that file. */
Strv setup_sibling(const Job *job, const char *program);

/* What replays an input, from the top of a checkout. */
Strv setup_replay_command(const Job *job);

/* figures.c: sets those of a result that come from the engine. first holds the names in the queue
 * before the campaign, as figures_list_queue() gives them. */
json_t *figures_list_queue(const Job *job);
void figures_put(const Job *job, const json_t *campaign, const json_t *first, json_t *result);

/* failures.c: sets the counts and the samples. */
int failures_put(const Job *job, int64_t campaign_id, json_t *result, Error *error);
