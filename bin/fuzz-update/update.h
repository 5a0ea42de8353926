/* One run of fuzz-update: what its parts have in common. */
#pragma once

#include "base/buffer.h"
#include "base/user.h"
#include "config/entries.h"
#include "config/options.h"
#include "db/db.h"
#include "target/kept.h"

/* For a command that only answers a question. A request to stop waits for its end, so this is far below
 * the time limit of a build. */
#define QUERY_TIMEOUT (10 * MINUTE)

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
    bool stopped;
    bool failed;
} Update;

/* The work on one source. */
typedef struct SourceWork {
    Update *update;
    const SourceConfig *source;
    char *folder; /* where its commands run */
    Owner owner;  /* of the folder, once folder_examine() has succeeded */
    Strv build;   /* may be empty */
    char *output; /* what $OUT stands for in it, or NULL */
    char *revision;
    bool dirty;
    bool no_cache; /* the build at hand is due by rebuild-after */
    Strv copies;   /* IDENTITY=PATH for each file of the project that has been copied */
    Buffer log;    /* of the last command */
    Error error;
} SourceWork;

/* source.c: updates and builds these targets of a source, or with NULL all. */
void source_update(Update *update, const SourceConfig *source, const Strv *names);

/* age.c: rebuild-after. */

/* Whether the target, or with NULL one that has never been built, is to be built without a cache. */
bool age_is_due(const SourceWork *work, const char *target);

/* Records that the target has just been built without a cache. */
void age_reset(const SourceWork *work, const char *target);

/* recipe.c */
char *recipe_folder(const SourceConfig *source);
Strv recipe_build(const Config *config, const SourceConfig *source);

/* The flag that turns off the cache of that command, or NULL. It goes before the last word. */
const char *recipe_no_cache_flag(const SourceConfig *source);

/* output.c: makes and removes work->output, for a source that needs one. */
int output_open(SourceWork *work);
void output_close(SourceWork *work);

/* step.c: runs a command in the source's folder, within its time limit, and with the output in work->log. A
 * failure is in work->error. */
int step_run(SourceWork *work, const char *label, const Strv *command, bool is_build);

/* folder.c: fills in the owner, the revision, and whether tracked files have changes. Fails if we
 * may not run commands there. */
int folder_examine(SourceWork *work);

/* keep.c */

/* Stores the target's present build as a candidate, unless the newest kept build is the same. revision may be
 * NULL. Returns whether there is a candidate. Fails if the candidate does not start while the build in use
 * does. No campaign sees a candidate before keep_accept(). */
int keep_try(SourceWork *work, const Target *target, const char *revision);
int keep_accept(SourceWork *work, const Target *target);
void keep_reject(SourceWork *work, const Target *target);

/* Points a container's image name back at its newest kept build. */
void keep_restore(const SourceWork *work, const Target *target);

/* Removes the builds that nothing needs any more; with retired, all. */
void keep_prune(Update *update, const char *target, bool retired);

/* report.c: the first two also save work->log as the targets' update log. */
void report_success(SourceWork *work, const char *target, const char *outcome);
void report_failure(SourceWork *work, const Strv *targets);
void report_metrics(const Update *update);

/* Whether the target's last update has failed, and was of this source. */
bool report_has_failed(const SourceWork *work, const char *target);

/* Removes the target's failure, and its whole directory once that holds no build. */
void report_forget(const SourceWork *work, const char *target);
