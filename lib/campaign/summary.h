/* All that is known of a campaign, in one place. */
#pragma once

#include "campaign/yield-report.h"
#include "db/attempt.h"
#include "db/campaign.h"
#include "db/crash.h"
#include "db/failure.h"
#include "db/sample.h"

/* Of attempts and of crashes, a summary holds only the latest. */
enum {
    SUMMARY_ROWS_MAX = 100
};

typedef struct Summary {
    Campaign campaign;
    AttemptList attempts;
    AttemptList builds; /* the first attempt with each variant, build and mode */
    CrashList crashes;
    FailureReportList failures;
    SampleList samples;
    YieldReport yield;
} Summary;

/* word is what campaign_get_by_word() takes. */
int summary_load(Db *db, const char *word, Summary *summary);
void summary_done(Summary *summary);
json_t *summary_to_json(const Summary *summary);

/* The campaign alone, with "builds": what it ran. */
json_t *campaign_with_builds_to_json(const Campaign *campaign, const AttemptList *builds);

/* Of a campaign's builds: whether one took another's place. Variants that take turns are no such change. */
bool builds_have_changed(const AttemptList *builds);

/* The first of builds that ran the same build as that one: itself, unless only the mode has changed. */
const Attempt *builds_first_like(const AttemptList *builds, const Attempt *build);

/* As builds_have_changed(), but a change of mode does not count. */
bool builds_were_replaced(const AttemptList *builds);

/* Whether they are of more than one variant. */
bool builds_mix_variants(const AttemptList *builds);

/* The names of their variants, sorted and with commas, for the caller to free; or NULL. */
char *builds_variant_names(const AttemptList *builds);

/* What the engine printed when it saved that crash, or NULL. */
const FailureReport *summary_report_of(const Summary *summary, const Crash *crash);

/* Adds a sentence to objections for each reason why the two campaigns' figures cannot be compared. */
void summary_compare(const Summary *a, const Summary *b, Strv *objections);
