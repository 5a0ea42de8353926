/* What is known of the commit with which a bug came, came back or went. These are columns of the table bug.
 */
#pragma once

#include "db/bug.h"

typedef enum Turn {
    TURN_ARRIVAL,
    TURN_REGRESSION, /* the last one */
    TURN_FIX,        /* the last one; forgotten when the bug comes back */
    TURN_COUNT,
} Turn;

/* The turn lies after one commit and up to another. Each text is borrowed, and may be NULL. */
typedef struct Bisection {
    const char *before;
    const char *after;
    const char *subject; /* of after */
    bool is_exact;       /* before is the parent of after, and both were tried */
    const char *note;    /* why it is not exact */
    const char
        *submodule; /* a JSON object, if the turn is a commit of a submodule that after has pulled in */
} Bisection;

Bisection bisection_of(const Bug *bug, Turn turn);

/* Whether fuzz-bisect has looked for it, with or without success. */
static inline bool bisection_was_tried(Bisection bisection) {
    return bisection.is_exact || bisection.note;
}

/* The turn that has last brought the bug. */
static inline Turn bug_last_arrival(const Bug *bug) {
    return bug->regressed_at != ABSENT ? TURN_REGRESSION : TURN_ARRIVAL;
}

/* Stores it, and leaves a notice. If it names no commit, the stored range stays. Fails with
 * -ESTALE if the bug has come back since it was read, which makes the answer one to an old question. */
int bisection_save(Db *db, const Bug *bug, Turn turn, const Bisection *bisection);
