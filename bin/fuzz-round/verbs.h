/* The verbs. Each says what has gone wrong, and returns the exit status. */
#pragma once

#include "config/options.h"
#include "round/rounds.h"

/* What was not given is NULL or ABSENT, unless it has a default. */
typedef struct Options {
    const char *file;
    const char *ref;
    const char *url;
    const char *corpus_root;
    int64_t id;
    int64_t duration;
    int64_t keep;
    int64_t jobs;
    bool events;
    bool record;
    ConfigChoice choice;
    char **arguments; /* as many as the verb takes */
} Options;

int verb_plan(const Options *options);
int verb_run(const Options *options);
int verb_merge(const Options *options);
int verb_all(const Options *options);
int verb_import(const Options *options);
int verb_export(const Options *options);

/* The work of plan, in an absolute directory. It adds the plan's targets to names, if given. */
int plan_round(const Options *options, const char *directory, Strv *names);

/* The work of merge. */
int merge_round(const Options *options, const json_t *plan, const char *directory, const char *rounds_path);
