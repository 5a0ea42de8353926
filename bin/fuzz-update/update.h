/* One run of fuzz-update: what its parts have in common. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/user.h"
#include "build/recipe.h"
#include "config/options.h"
#include "db/db.h"
#include "runner/runner.h"
#include "target/kept.h"

/* For a command that only answers a question. A request to stop waits for its end, so this is far below
 * the time limit of a build. */
#define QUERY_TIMEOUT (10 * MINUTE)

typedef struct SourceWork SourceWork;

/* A variant's new build, which waits for those of the other variants. */
typedef struct HeldBuild {
    SourceWork *work;
    char *target;
    int64_t number;
    bool no_cache;
    bool is_accepted;
} HeldBuild;

typedef LIST_OF(HeldBuild) HeldList;

typedef struct Update {
    ConfigChoice choice;
    bool all;
    bool force;
    bool missing; /* to build only what is not there, and leave the checkouts as they are */
    bool json;
    Strv names;

    int64_t began;
    Config config;
    Owner state_owner;
    Db *db;
    int signals;
    int lock;
    int claim; /* the descriptor that holds a build's cores in the budget */
    HeldList held;
    bool stopped;
    bool failed;
} Update;

/* The work on one source. */
struct SourceWork {
    Update *update;
    const SourceConfig *source;
    bool is_wanted; /* or else it only follows the other sources of its batch */
    bool is_in_batch;
    bool has_failed; /* before anything was built */
    Strv wanted;     /* those of its targets that were asked for */
    Strv tried;      /* those that it has built, or failed to */

    char *folder; /* where its commands run */
    Owner owner;  /* of the folder, once folder_examine() has succeeded */
    Strv build;   /* may be empty */
    char *output; /* what $OUT stands for in it, or NULL */
    char *revision;
    bool dirty;
    char *checkout; /* these three as in a KeptBuild */
    char *first_commit;
    int64_t committed_at;
    bool no_cache; /* the build at hand is due by rebuild-after */
    Strv copies;   /* IDENTITY=PATH for each file of the project that has been copied */
    Buffer log;    /* of the last command */
    Error error;
};

typedef LIST_OF(SourceWork) WorkList;

/* batch.c: sources that are updated together. Only those with variants have company. */
typedef LIST_OF(SourceWork *) Batch;

/* Takes first, and those of works that share a checkout or a target with the batch. */
Batch batch_gather(WorkList *works, SourceWork *first);
void batch_run(Update *update, const Batch *batch);
void batch_done(Batch *batch);

/* source.c */
SourceWork source_work_new(Update *update, const SourceConfig *source);
void source_work_done(SourceWork *work);

/* As campaigns run them; none if the source cannot be read. */
TargetList source_targets(const SourceWork *work);

/* A build that was made without fuzz-update is the last good one. This keeps it before an update or a build
 * overwrites it. */
void source_keep_existing(SourceWork *work);

/* Builds the wanted targets that have changed. */
void source_build(SourceWork *work);

/* Builds the targets of which another variant has a build held. Returns whether there were any. */
bool source_catch_up(SourceWork *work);

/* Reports work->error for the wanted targets, and sets has_failed. */
void source_fail(SourceWork *work);

/* switch.c */

/* Asks the target's campaigns to restart their engines, which then run the new build. */
void switch_restart_campaigns(const Update *update, const char *target);

/* All that follows once a build is accepted, or has turned out to be the one in use. */
void switch_finish(SourceWork *work, const char *target, bool is_new);

/* Leaves a candidate on trial until switch_release(), which accepts all that are held or, after a stop, none.
 */
void switch_hold(SourceWork *work, const char *target);
bool switch_is_held(const Update *update, const char *target);
void switch_release(Update *update);

/* age.c: rebuild-after. */

/* Whether the target, or with NULL one that has never been built, is to be built without a cache. */
bool age_is_due(const SourceWork *work, const char *target);

/* Records that the target has just been built without a cache. */
void age_reset(const SourceWork *work, const char *target);

/* output.c: makes and removes work->output, for a source that needs one. */
int output_open(SourceWork *work);
void output_close(SourceWork *work);

/* step.c: runs a command in the source's folder, within its time limit, and with the output in work->log. A
 * failure is in work->error. */
int step_run(SourceWork *work, const char *label, const Strv *command, bool is_build);

/* folder.c: fills in the owner, what git says of the commit, and whether tracked files have changes. Fails if
 * we may not run commands there. */
int folder_examine(SourceWork *work);

/* keep.c. Each of these concerns only the source's own variant of the target. */

/* Its kept builds. The older ones may be of a source that had the target before. */
KeptList keep_list(const SourceWork *work, const char *target);

/* The number that the target's candidate has, or will get. */
int64_t keep_candidate_number(const SourceWork *work, const char *target);

/* Stores the target's present build as a candidate, unless the newest kept build is the same. revision may be
 * NULL. Returns whether there is a candidate. Fails if the candidate does not start while the build in use
 * does. No campaign sees a candidate before keep_accept(). */
int keep_try(SourceWork *work, const Target *target, const char *revision);
int keep_accept(SourceWork *work, const char *target);
void keep_reject(SourceWork *work, const char *target, const BuildStore *store);

/* Points a container's image name back at its newest kept build. */
void keep_restore(const SourceWork *work, const Target *target);

/* Removes the builds that nothing needs any more; with retired, all. */
void keep_prune(const SourceWork *work, const char *target, bool retired);

/* notes.c: the small files that say how a target's updates went. Each variant has its own. */
#define NOTE_LOG "update.log"
#define NOTE_FAILURE "failure" /* the source and the revision that have failed */
#define NOTE_AGE "rebuilt.json"

char *note_path(const Config *config, const SourceConfig *source, const char *target, const char *name);

/* Warns if it fails. */
void note_write(const SourceWork *work, const char *target, const char *name, const char *data, size_t size);

/* Removes the target's failure, and its directories once they serve no build and no other variant. */
void notes_forget(const SourceWork *work, const char *target);

/* report.c. The first two save work->log as the targets' update log. */
void report_log(const SourceWork *work, const char *target);
void report_failure(SourceWork *work, const Strv *targets);
void report_success(SourceWork *work, const char *target, const char *outcome);
void report_metrics(const Update *update);

/* Whether the target's last update has failed, and was of this source. */
bool report_has_failed(const Config *config, const SourceConfig *source, const char *target);
