/* Whether a point has the bug. Each verdict goes into a journal on the shelf, so a kill loses one step. */
#pragma once

#include "builder.h"
#include "db/bisection.h"
#include "signature/signature.h"

typedef enum Judgement {
    JUDGED_UNTRIED,
    JUDGED_HAS_BUG,
    JUDGED_CLEAN,
    JUDGED_OTHER, /* the input fails in another way, which may hide the bug */
    JUDGED_NO_BUILD,
} Judgement;

typedef struct Judge {
    Builder *builder;
    const Bug *bug;
    const Example *example;
    char *input; /* our copy, since triage may replace the example's */
    char *journal_name;
    json_t *journal;

    /* From judge_calibrate(), or else from the example. */
    Point *reference; /* where the bug has been seen; NULL if nowhere yet */
    Signature signature;
    int64_t runs, failures; /* there */
    unsigned witnesses;     /* the Sanitizers that report it; a build that has none of them cannot pass */
} Judge;

int judge_open(Judge *judge, Builder *builder, const Bug *bug, const Example *example, Error *error);
void judge_done(Judge *judge);

/* Once the answer is stored: removes the journal. */
void judge_finish(const Judge *judge);

/* Learns how, and how often, the bug shows at a point. Returns whether it does; if not, error says why. */
int judge_calibrate(Judge *judge, const Point *point, Error *error);

/* Whether copies of programs on the shelf are still used: none has been seen to differ from its build. */
bool judge_trusts_copies(const Judge *judge);

/* Returns the Judgement. With confirms, a clean one rests on enough runs for an answer, and not on a copy. */
int judge_try(Judge *judge, const Point *point, bool confirms, Error *error);

/* From the journal alone. The words are such as "does not build: ...", and are borrowed. */
Judgement judge_recall(const Judge *judge, const Point *point);
const char *judge_words(const Judge *judge, const Point *point);

/* Whether it fails too seldom for a clean verdict to be sure. */
bool judge_is_unsure(const Judge *judge);
