/* Finding a turn in the history: along first parents, then into merges, and then into submodules. */
#pragma once

#include "judge.h"

typedef struct Hunt {
    Judge *judge;
    const Repository *repository;
    bool is_for_fix;
    Strv hints;        /* commits that are thought to lie next to the turn */
    char *fixed_words; /* for a fix after which the input fails in another way: the judge's words for that */
    int64_t steps;     /* the points that have had a verdict */
    int64_t steps_max; /* past that, doubts are left alone */
} Hunt;

typedef struct Answer {
    char *before; /* NULL if no commit was found to lie before the turn */
    char *after;
    char *note;     /* NULL if it is exact */
    json_t *within; /* as Bisection.submodule, or NULL */
} Answer;

void hunt_done(Hunt *hunt);
void answer_done(Answer *answer);

/* newest lies after the turn. The search ends at oldest, which may be NULL. */
int hunt_run(Hunt *hunt, const char *newest, const char *oldest, Answer *answer, Error *error);
