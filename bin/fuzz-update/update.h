/* One run of fuzz-update: what its parts share. */
#pragma once

#include "base/buffer.h"
#include "base/user.h"
#include "config/entries.h"
#include "config/options.h"
#include "db/db.h"
#include "target/kept.h"

typedef struct Update {
    ConfigChoice choice;
    bool all;
    bool force;
    bool missing; /* to build only what is not there, and leave the checkouts as they are */
    bool json;
    Strv names;

    int64_t began;
    Config config;
    Owner keeper; /* of the state directory */
    Db *db;
    int signals;
    int lock;
    int claim; /* on the budget */
    bool stopped;
    bool failed;
} Update;

/* The work on one source. */
typedef struct Work {
    Update *update;
    const SourceConfig *source;
    char *folder; /* where its commands run */
    Owner owner;  /* of that, once folder_examine() has succeeded */
    Strv build;   /* may be empty */
    char *output; /* what $OUT stands for in it, or NULL */
    char *revision;
    bool dirty;
    bool no_cache; /* the build at hand is one by age */
    Strv copies;   /* IDENTITY=PATH for each file of the project that has been copied */
    Buffer log;    /* of the last command */
    Error error;
} Work;

/* source.c: updates and builds these targets of a source, or with NULL all. */
void source_update(Update *update, const SourceConfig *source, const Strv *names);

/* age.c: rebuild-after. */

/* Whether the target, or with NULL one that has never been built, is to be built without a cache. */
bool age_is_due(const Work *work, const char *target);

/* Notes that it has been. */
void age_reset(const Work *work, const char *target);

/* recipe.c */
char *recipe_folder(const SourceConfig *source);
Strv recipe_build(const Config *config, const SourceConfig *source);

/* What a build without a cache puts before the last word of that command, or NULL. */
const char *recipe_no_cache_flag(const SourceConfig *source);

/* output.c: makes and removes work->output, for a source that needs one. */
int output_open(Work *work);
void output_close(Work *work);

/* step.c: runs a command in the source's folder, within its time limit, and with the output in work->log. A
 * failure is in work->error. */
int step_run(Work *work, const char *label, const Strv *command, bool is_build);

/* folder.c: fills in the owner, the revision, and whether tracked files have changes. Fails if we
 * may not run commands there. */
int folder_examine(Work *work);

/* keep.c */

/* Puts target, as it is built now, on trial, unless its newest build is the same. revision may be NULL.
 * Returns whether there is a new one, and fails if that does not start while the one in use does.
 * No campaign sees it before keep_accept(). */
int keep_try(Work *work, const Target *target, const char *revision);
int keep_accept(Work *work, const Target *target);
void keep_reject(Work *work, const Target *target);

/* Gives a container's image name back to its newest build. */
void keep_restore(const Work *work, const Target *target);

/* Removes the builds that nothing needs any more; with retired, all. */
void keep_prune(Update *update, const char *target, bool retired);

/* report.c: each also keeps work->log for the targets. */
void report_success(Work *work, const char *target, const char *outcome);
void report_failure(Work *work, const Strv *targets);
void report_metrics(const Update *update);

/* Whether the target's last update has failed, and was of this source. */
bool report_has_failed(const Work *work, const char *target);

/* Removes the target's failure, and its whole directory once that holds no build. */
void report_forget(const Work *work, const char *target);
