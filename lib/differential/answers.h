/* The table of what each module, asked alone, says to one input. It is a JSON array with an object for each:
 *
 *     module   its name
 *     key      the word that selects it in the variable, such as MODULES
 *     result   its answer, or null if it gave none
 *     group    a number that is the same for modules that agree, or null
 *     suspect  whether it is outside the majority
 *     failure  only if the run failed: why */
#pragma once

#include "event/json.h"

/* Starts the last line of a report whose modules have been asked. The table follows. */
#define ANSWERS_LINE "fuzz-triage: the modules, each asked alone: "

typedef struct Vote {
    size_t answered;
    size_t majority; /* how many give the answer that more than half give; 0 in a tie */
    Strv suspects;   /* sorted; in a tie, all who answered; none if all agree */
} Vote;

Vote answers_vote(const json_t *answers);
void vote_done(Vote *vote);

/* A module's row, or NULL. Letter case does not count. */
const json_t *answers_find(const json_t *answers, const char *module);
bool answers_have(const json_t *answers, const char *module); /* whether that module gave an answer */

/* Returns the table with which a report ends, and shortens *size to what comes before it; or NULL. */
json_t *answers_take(const char *report, size_t *size);

/* A copy of a report without the table. The caller frees it. */
char *answers_strip(const char *report);

/* The table whose JSON is in text, for a person: a line for each module, and safe for a terminal. NULL gives
 * NULL. The caller frees it. */
char *answers_format(const char *text);

/* A sentence that says why a mismatch stays open, made from a JSON array of the modules that no longer
 * answer. The caller frees it. */
char *silence_describe(const char *silent_modules);

/* "A", "A and B", "A, B and C". The caller frees it. */
char *module_names_join(const Strv *names);
