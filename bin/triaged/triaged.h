/* triaged is a scheduler and its workers, which are the same program run with --job.
 *
 * The scheduler (schedule.h) sorts each artifact by the engine's own report, counts the duplicates, and
 * starts a worker for whatever needs a replay. A worker (job.h) replays, and files the result in one
 * transaction. So either, killed at any point, loses only the replay in hand.
 *
 * This file has what both use. A function that returns an int gives the database's failure. */
#pragma once

#include "control/daemon-cli.h"
#include "db/bug.h"
#include "db/crash.h"
#include "db/lane.h"
#include "db/queue.h"
#include "differential/dialect.h"
#include "signature/signature.h"

typedef struct VariantBuild {
    char *name;  /* NULL for the one build of a target without variants */
    char *stamp; /* NULL if it cannot run */
    unsigned sanitizers;
} VariantBuild;

typedef LIST_OF(VariantBuild) VariantBuilds;

/* What we last found out about a target's present build. */
typedef struct CachedBuild {
    char *target;
    char *command;          /* with its settings, for the campaigns that have one of their own; or NULL */
    char *selector;         /* the target's name, or the id of one of those campaigns */
    char *stamp;            /* of all its variants together; NULL if none can run */
    VariantBuilds variants; /* the main one first */
    bool removed;           /* the configuration no longer has it */
    int64_t rebuild;        /* the number of the last rebuild that changed it, or 0 */

    /* When to look it up again. */
    Strv programs; /* the paths that it last had, also if it has been removed since */
    char *glance;  /* the times of its files */
    int64_t next_glance;
    int64_t stale_at;
} CachedBuild;

typedef struct Triage {
    Daemon daemon;
    LIST_OF(CachedBuild) builds;
    int64_t last_build_id;
    int64_t rebuilds; /* how often one of the builds has been found to differ from the cache */
} Triage;

/* builds.c. A stamp is a text that changes when a target is rebuilt. The result is borrowed, and NULL if the
 * variant cannot run. If variant is NULL or names none, it is the stamp of all variants together. With fresh,
 * the cache is not used. */
const char *build_stamp(Triage *triage, const char *target, int64_t campaign_id, const char *variant,
                        bool fresh);

/* Whether the present build has that stamp. A no from the cache is checked again. */
bool build_is(Triage *triage, const char *target, int64_t campaign_id, const char *variant,
              const char *stamp);

/* Whether it has been replayed on the present build of its variant. */
bool example_is_current(Triage *triage, const Example *example);

/* Whether its target can run, but has gained variants since, or lost the example's. */
bool example_lacks_variant(Triage *triage, const Example *example);

/* A copy, which stays as it is when the target is rebuilt. */
VariantBuilds build_variants(Triage *triage, const char *target, int64_t campaign_id);
const VariantBuild *variant_builds_find(const VariantBuilds *variants, const char *name);
void variant_builds_done(VariantBuilds *variants);

bool build_is_removed(Triage *triage, const char *target, int64_t campaign_id);

/* Whether the target is unknown here, because its campaign belongs to another configuration that uses the
 * same state directory, such as a round's job. That configuration has a triaged of its own. */
bool build_is_foreign(Triage *triage, const char *target, int64_t campaign_id);

/* Brings the stale entries of the cache up to date, and names the targets that have had a later rebuild than
 * the one with that number. */
Strv builds_list_rebuilt(Triage *triage, int64_t after);
void builds_expire(Triage *triage);
void builds_done(Triage *triage);

typedef struct Finding Finding;
typedef LIST_OF(Finding) FindingList;

/* What a target's other variants do with a finding's input. */
typedef struct Comparison {
    FindingList witnesses; /* their failures that show the same fault */
    FindingList unrelated; /* other faults, each with a comparison of its own */
    json_t *unaffected;    /* as in an example */
    char *stamp;           /* of all variants; NULL if one is still to be tried */
    bool is_indirect;      /* the variant that found the input has passed, or has died at another place */
} Comparison;

/* A failure, and the input that shows it. */
struct Finding {
    const char *target;
    int64_t campaign_id;
    char *variant; /* NULL if the target has none */
    char *input;
    char *report; /* NULL if the input has passed */
    Signature signature;
    Ask ask;         /* when its replays ask the modules */
    json_t *answers; /* their table, also if the input has passed; or NULL */
    char *stamp;     /* of the build that it ran on */
    int64_t runs;
    int64_t reproduced;
    int64_t cost;     /* the time of one run */
    bool unconfirmed; /* further runs are still to come */
    bool is_fresh;    /* an attempt has just found the input, and gets the credit for a new bug */
    bool outdated;    /* the report is one that an earlier release has stored */

    /* From finding_trace(), or NULL. */
    char *first_bad_revision;
    char *last_good_revision;

    Comparison comparison; /* from finding_compare() */
};

/* matching.c */

/* Where a finding belongs. An id is ABSENT for one that is still to be made. */
typedef struct Filing {
    int64_t example_id;
    int64_t bug_id;
    bool narrows;         /* the example is a tie, and the finding has fewer suspects */
    int64_t outranked_id; /* an example whose vague report no longer names the bug; or 0 */
} Filing;

int finding_match(const Triage *triage, const Finding *finding, Filing *ret_filing);

/* For a saved example that now has fewer suspects. Merges its bug with any bug that has exactly those
 * suspects, and with the ties that include them. Within a transaction. */
int example_merge_bugs(const Triage *triage, const Example *narrowed);

/* For an example that has taken the signature of another variant's report. Merges its bug with any other
 * that has that signature in its target. Within a transaction. */
int example_merge_namesakes(const Triage *triage, const Example *renamed);

/* Returns whether it would make a bug, or reopen one. */
int finding_is_news(const Triage *triage, const Finding *finding);

/* Returns whether an example of its target has its signature, and still fails. */
int finding_is_known(const Triage *triage, const Finding *finding);

/* witness.c. All but the first are for within a transaction. */

/* For a finding whose signature its target does not have: looks for a bug that another variant calls by
 * another name. Changes filing only if there is one. */
int finding_match_variants(const Triage *triage, const Finding *finding, Filing *filing);

/* Gives the bug a witness for each variant that fails in the finding and has no failing example yet. */
int witnesses_file(const Triage *triage, int64_t bug_id, const Finding *finding, Strv *unused);

/* Files those of the finding's unrelated faults that are news. */
int unrelated_file(const Triage *triage, const Finding *finding, int64_t found_at, Strv *unused);

/* For an example that is fixed, and whose input now gives the finding. A witness that fails just so did not
 * fail because of the fixed fault, and leaves the bug. */
int witnesses_split_off(const Triage *triage, const Example *fixed, const Finding *finding);

/* filing.c */

void finding_done(Finding *finding);
void finding_list_take(FindingList *list, Finding *finding);
void finding_list_done(FindingList *list);

/* A new example with the finding's runs and comparison, for example_adopt() to complete. */
Example example_of_finding(const Finding *finding);
void example_set_comparison(Example *example, const Comparison *comparison);

/* Signs a report under today's rules, with the target's pattern. */
Signature triage_sign(const Triage *triage, const char *target, const char *report, bool hung);

/* A target's pattern and dialect, joined into one text. When that changes, its examples must be signed again.
 * The caller frees it. */
char *triage_patterns(const Triage *triage, const char *target);

/* The first gives an example a signature. The second also gives it the finding's input and report, and adds
 * the path of its old input to unused, for triage_commit(). Neither saves the example. */
void example_set_signature(const Triage *triage, Example *example, const Signature *signature);
int example_adopt(const Triage *triage, Example *example, const Finding *finding, Strv *unused);

/* Ends a transaction with the result r, and then removes the unused files. */
int triage_commit(const Triage *triage, int r, const Strv *unused);

/* These three are for within a transaction. */

/* Files a finding under its bug, which it may make or reopen, as a hit at that time. split_from is the bug
 * that had its input until now, or ABSENT. */
int finding_file(const Triage *triage, const Finding *finding, int64_t found_at, int64_t split_from,
                 int64_t *ret_example_id, Strv *unused);

/* Gives a crash its verdict by the finding, and files that. If it was a hit of another example, the hit
 * moves. */
int crash_file(const Triage *triage, const Crash *crash, const Finding *finding, int64_t *ret_example_id,
               Strv *unused);

/* keeping.c: stores the verdict of a crash that belongs to a bug. If the bug then keeps too many files, it
 * marks the least useful for removal. site is that of the crash's report. */
int crash_keep(const Triage *triage, const Crash *crash, Triaged triaged, const char *site);

/* resign.c: signs each kept report again whose rules or pattern have changed. */
int examples_resign(const Triage *triage, const ExampleList *examples);

/* New rules may give different signatures to two examples that had the same one. If so, this example moves to
 * a bug of its own, which is announced. Within a transaction. */
int example_separate(const Triage *triage, int64_t id);

/* Moves an example from its bug to another that has its signature, or else to a new one. Within a
 * transaction. */
int example_leave_bug(const Triage *triage, const Example *example);

/* sort.c, within a transaction: counts a crash as a duplicate if its report is enough for that, and else
 * moves it to the lane for that report. */
int crash_sort(Triage *triage, const Crash *crash);

/* trust.c: whether a lane's reports tell, with no replay, which example a crash is of. */
bool lane_is_trusted(const Lane *lane);
bool lane_is_learning(const Lane *lane);

/* Counts a crash of a trusted lane, and returns whether it is one of the few that are replayed anyway. */
bool lane_wants_check(Lane *lane, bool is_mismatch);

/* Updates the lane's trust with a replay that led to that example, or with ABSENT to none. stamp is that of
 * all the target's variants. */
void lane_learn(Lane *lane, const Finding *finding, const char *stamp, int64_t example_id);
void lane_forget(Lane *lane);
