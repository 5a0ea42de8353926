/* The table bug: examples that belong together, and what people have said of them. */
#pragma once

#include "db/example.h"

typedef enum BugStatus {
    BUG_NEW,
    BUG_REPORTED,
    BUG_IGNORED,
    BUG_FIXED,
    BUG_STATUS_COUNT,
} BugStatus;

extern const char *const bug_status_names[BUG_STATUS_COUNT + 1];

typedef struct Bug {
    int64_t id;
    BugStatus status;
    Severity severity; /* the highest of its examples */
    char *url;

    /* Of the source, when it was first found; each NULL if it is not known. */
    char *revision;           /* of the attempt that found it */
    char *first_bad_revision; /* of the oldest kept build that has it */
    char *last_good_revision; /* of the kept build before that, on which its input passes */

    /* When it last came back after a fix, or ABSENT; and the same three for that time. */
    int64_t regressed_at;
    bool regression; /* it has come back, and is not fixed again */
    char *regression_revision;
    char *regression_first_bad_revision;
    char *regression_last_good_revision;

    /* What fuzz-bisect adds to those ranges, and the range of the fix. Read them through db/bisection.h. */
    bool first_bad_exact;
    bool regression_first_bad_exact;
    bool fixed_exact;
    char *first_bad_subject;
    char *first_bad_note;
    char *first_bad_submodule;
    char *regression_first_bad_subject;
    char *regression_first_bad_note;
    char *regression_first_bad_submodule;
    char *last_bad_revision;
    char *fixed_revision;
    char *fixed_subject;
    char *fixed_note;
    char *fixed_submodule;

    char *command; /* for a program that may not ask Docker: the last of writeup_command(), or NULL */

    int64_t split_from; /* the bug that its first input was filed under before, or ABSENT */

    /* Over all its examples. */
    int64_t hits;
    int64_t first_seen;
    int64_t last_seen;
    int64_t lost_time;
    char *targets;  /* a JSON array */
    char *variants; /* the same, of how each variant fares; NULL without variants */

    /* Of the first example that still fails, or else the first. Witnesses come last. */
    int64_t example_id;
    char *title;
    char *kind;
    char *signature;
    bool weak;
    char *target;
    int64_t campaign_id;
    char *variant;
    char *reproducer;
    int64_t size;
    bool minimised;
    bool unconfirmed;
    bool waived;
    int64_t runs;
    int64_t reproduced;
    char *suspects;
    char *answers;
    char *silent_modules;
} Bug;

typedef LIST_OF(Bug) BugList;

void bug_done(Bug *bug);
void bug_list_done(BugList *list);
json_t *bug_to_json(const Bug *bug);
json_t *bug_with_examples_to_json(const Bug *bug, const ExampleList *examples); /* and its report */

/* For a bug that was merged, gives the bug into which it was merged. */
int bug_get(Db *db, int64_t id, Bug *bug);

/* By id. target and status may be NULL. */
int bug_list(Db *db, const char *target, const char *status, BugList *list);

/* By id: those that the campaign's artifacts were filed under. */
int bug_list_of_campaign(Db *db, int64_t campaign_id, BugList *list);

/* Newest first, up to limit of the new ones for which bug_set_command() has not been called. */
int bug_list_without_command(Db *db, int64_t limit, BugList *list);

/* Those whose last turn fuzz-bisect has not looked for: its fix if triage has seen one, or else its arrival.
 * Fixes come first, and then the most severe. Fills in only id, status, target, variant and unconfirmed. */
int bug_list_unbisected(Db *db, BugList *list);

typedef enum BugOrder {
    BUG_ORDER_ID,
    BUG_ORDER_SEVERITY, /* the highest first, and open bugs before all others */
    BUG_ORDER_COUNT,
} BugOrder;

extern const char *const bug_order_names[BUG_ORDER_COUNT + 1];

/* A field that is NULL, ABSENT or false does not filter. */
typedef struct BugFilter {
    const char *target;
    const char *status;
    bool only_open;
    int64_t limit;
} BugFilter;

typedef LIST_OF(int64_t) BugIdList;

/* For reading many bugs one at a time: their ids in that order, and within it the lowest first. */
int bug_list_ids(Db *db, const BugFilter *filter, BugOrder order, BugIdList *list);
void bug_id_list_done(BugIdList *list);

/* As bug_list(), but in that order and within it newest first, and only up to limit that follow the bug
 * before, which may be ABSENT. */
int bug_list_before(Db *db, const char *target, const char *status, BugOrder order, int64_t before,
                    int64_t limit, BugList *list);
int bug_count_new(Db *db, int64_t *ret_count);

/* The bug is not listed until it has an example. split_from may be ABSENT. */
int bug_create(Db *db, int64_t split_from, int64_t *ret_id);

/* Both leave a notice of a change, within a transaction. The second is for "new", "reopened" and "fixed", and
 * counts the first two. */
int bug_notify(Db *db, int64_t id, const char *change);
int bug_announce(Db *db, int64_t id, const char *change);

/* Each may be NULL. */
typedef struct Revisions {
    const char *found;
    const char *first_bad;
    const char *last_good;
} Revisions;

int bug_set_revisions(Db *db, int64_t id, const Revisions *revisions);

/* Marks an open bug fixed if none of its examples is open, and reopens a fixed one if any is, as a
 * regression at those revisions. */
int bug_review(Db *db, int64_t id, const Revisions *revisions);

/* Marks it fixed because a person says so. It is reopened when it is next seen to fail. */
int bug_fix(Db *db, int64_t id);

/* A NULL url keeps the stored one. With BUG_NEW, the bug's examples are no longer waived. */
int bug_set_status(Db *db, int64_t id, BugStatus status, const char *url);

int bug_set_command(Db *db, int64_t id, const char *command);

static inline bool bug_is_open(const Bug *bug) {
    return bug->status == BUG_NEW || bug->status == BUG_REPORTED;
}

/* The last revision at which it is known to have been found, or NULL. */
static inline const char *bug_found_revision(const Bug *bug) {
    return bug->regressed_at != ABSENT ? bug->regression_revision : bug->revision;
}

bool bug_url_is_valid(const char *url);

/* Notes where it was reported. A fixed one stays fixed. */
int bug_report(Db *db, const Bug *bug, const char *url);

/* Later hits follow their examples into the new grouping. A split must leave the bug an example. */
int bug_merge(Db *db, int64_t id, int64_t other_id);
int bug_split(Db *db, int64_t id, const int64_t *example_ids, size_t count, int64_t *ret_id);

/* For a target and a status. Triggers keep the table bug_count up to date. */
typedef struct BugCount {
    char *target;
    BugStatus status;
    int64_t count;
    int64_t lost_time;
} BugCount;

typedef LIST_OF(BugCount) BugCountList;

void bug_count_list_done(BugCountList *list);
int bug_count(Db *db, BugCountList *list);

/* The entry for that target and status; one of zeroes if there is none. */
BugCount bug_count_find(const BugCountList *list, const char *target, BugStatus status);
