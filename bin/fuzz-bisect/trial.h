/* Some runs of the bug's input on one build. */
#pragma once

#include "judge.h"

typedef struct Trial {
    Strv arguments;
    int64_t runs, failures, others;
    char *report; /* of the first run that has shown the bug */
    char *words;  /* of the last that has not, unless it passed */
    unsigned sanitizers;
    bool cannot_run;
    bool is_of_copy; /* of a program on the shelf, without its checkout */
} Trial;

void trial_done(Trial *trial);

/* directory is NULL for a copy on the shelf, which then runs in its own folder if the target runs in the
 * project. */
int trial_begin(const Judge *judge, const Built *built, const char *directory, Trial *trial, Error *error);

/* Runs it until it has had so many runs, or so many have shown the bug, or it is seen to fail otherwise. */
int trial_run(const Judge *judge, const Point *point, Trial *trial, int64_t runs, int64_t failures,
              Error *error);

Judgement trial_judgement(const Trial *trial);
