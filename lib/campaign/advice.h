/* What to do about a target that is stuck, from the database and its coverage report. It measures nothing. */
#pragma once

#include "db/campaign.h"
#include "target/target.h"

typedef enum AdviceKind {
    ADVICE_KNOWN_BUG,
    ADVICE_NOTHING_LEFT,
    ADVICE_LENGTH_LIMIT,
    ADVICE_NO_SEEDS,
    ADVICE_BLOCKER,
    ADVICE_UNEXPLAINED, /* its report shows no cause, or its engine allows none */
    ADVICE_UNMEASURED,  /* it has no report, or one from before it got stuck */
    ADVICE_KIND_COUNT,
} AdviceKind;

extern const char *const advice_kind_names[ADVICE_KIND_COUNT];

/* campaign is the target's latest. target may be NULL, and only tells whether its engine can be measured.
 * Gives NULL unless it is stuck, as campaign/stuck.h defines that. Otherwise gives an object with:
 *
 *   kind, text                     one line, with the evidence and the cure; it may hold the target's words
 *   bug, runs, failed_runs         for known-bug
 *   dry_seconds, new_edges         for the other kinds: the last run time, and what that has added
 *   measured_edges, total_edges    these and the rest are from the report, as far as it has them
 *   function, file, file_id, line, edges     of the largest blocker, whichever the kind
 *   max_len, inputs_at_limit, corpus_inputs  for length-limit
 *   uncalled_edges, indirect_edges           for nothing-left */
int advice_find(Db *db, const Campaign *campaign, const Target *target, json_t **ret_advice);
