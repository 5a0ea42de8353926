/* The table crash: each artifact, once for each campaign and content. */
#pragma once

#include "db/db.h"
#include "event/event.h"

typedef struct Crash {
    int64_t id;
    char *target;
    int64_t campaign_id; /* ABSENT for one that was found outside any */
    char *kind;
    char *sha256;
    int64_t size;
    char *path; /* absolute; stored relative to the state directory if it is there, so that can be moved */
    int64_t discovered_at;
    char *variant; /* the one that failed on it; NULL if the target had none */

    /* From triage; db/queue.h. */
    char *verdict; /* NULL until then, and for a slow input */
    char *problem; /* why it has to be tried again */
    int64_t tries;
    int64_t example_id;
    int64_t bug_id;
    int64_t lane_id; /* ABSENT once it no longer waits */
    bool kept;       /* its file still exists; otherwise it is only counted */
    bool unreplayed; /* its verdict rests on the engine's own report */
    char *report;    /* the replay's, or else the engine's */
    char *likeness;  /* two crashes of a bug are the more alike, the longer a prefix of this they have in
                        common */
} Crash;

typedef LIST_OF(Crash) CrashList;

void crash_done(Crash *crash);
void crash_list_done(CrashList *list);
json_t *crash_to_json(const Crash *crash);

typedef struct NewCrash {
    int64_t campaign_id;
    const char *target; /* counts only without a campaign */
    const char *path;   /* absolute */
    Kind kind;
    const char *sha256;
    int64_t size;
    int64_t time;
    const char *variant; /* NULL: that of the campaign's attempt that ran at the time */
} NewCrash;

/* Syncs the file and its directory, and then commits the row. Returns 1, or 0 if it was known.
 * If the input was known only as slow and has now failed, its row takes the new kind and path.
 * A variant that is given replaces that of a known crash, since the attempt's is only a guess. */
int crash_record(Db *db, const NewCrash *crash);

int crash_get(Db *db, int64_t id, Crash *crash);

/* Those of an example whose reports are kept. */
int crash_list_kept(Db *db, int64_t example_id, CrashList *list);

/* Those of an example's whole bug, oldest first, with only their ids and likenesses. */
int crash_list_likenesses(Db *db, int64_t example_id, CrashList *list);

/* Drops its report. If its file is in the state directory, marks that for removal. */
int crash_set_surplus(Db *db, int64_t id);

/* The oldest limit crashes that wait for triage and are not yet sorted into a lane by their reports.
 * Leaves out the targets in except. */
int crash_list_unsorted(Db *db, const Strv *except, int64_t limit, CrashList *list);

/* A mismatch may be filed under an example by the pair of modules that the engine printed. It is then
 * unverified, and keeps its file, until a replay has confirmed the example's suspects.
 *
 * crash_list_unverified() gives an example's oldest ones. crash_list_unverified_examples() fills in only
 * example_id: one row for each example that has at least count of them, or one found before that time. */
int crash_list_unverified(Db *db, int64_t example_id, int64_t limit, CrashList *list);
int crash_list_unverified_examples(Db *db, int64_t count, int64_t before, CrashList *list);
int crash_set_verified(Db *db, int64_t id);

/* Up to limit crashes whose files may be removed now; and the record that one has been. */
int crash_list_surplus(Db *db, int64_t limit, CrashList *list);
int crash_set_removed(Db *db, int64_t id);

/* Whether a row has this absolute path and this size. */
int crash_path_is_known(Db *db, const char *path, int64_t size);

/* A field that is NULL or ABSENT does not filter. */
typedef struct CrashFilter {
    int64_t campaign_id;
    const char *target;
    int64_t limit;
} CrashFilter;

/* Newest first, and without their reports and likenesses. before is an id, or ABSENT. */
int crash_list(Db *db, const CrashFilter *filter, CrashList *list);
int crash_list_before(Db *db, const CrashFilter *filter, int64_t before, CrashList *list);

/* Up to limit of a campaign's crashes that follow the one with the id after; oldest first. */
int crash_list_after(Db *db, int64_t campaign_id, int64_t after, int64_t limit, CrashList *list);
