/* One run of fuzz-update: what its parts share. */
#pragma once

#include "base/buffer.h"
#include "cli/config-options.h"
#include "config/entries.h"
#include "db/db.h"
#include "target/kept.h"

typedef struct Update {
    ConfigChoice choice;
    bool all;
    bool force;
    bool missing; /* to build only what is not there, and leave the checkouts as they are */
    bool json;
    Strv names;

    Config config;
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
    Strv build;   /* may be empty */
    char *revision;
    bool dirty;
    Buffer log; /* of the last command */
    Error error;
} Work;

/* A word of a build command that makes it one for each target. */
#define TARGET_WORD "{target}"

/* source.c: updates and builds these targets of a source, or with NULL all. */
void source_update(Update *update, const SourceConfig *source, const Strv *names);

/* recipe.c */
char *recipe_folder(const SourceConfig *source);
Strv recipe_build(const Config *config, const SourceConfig *source);

/* step.c: commands run as the owner of a directory. Both leave a failure in work->error. */

/* In the source's folder, within its time limit, and with the output in work->log. */
int step_run(Work *work, const char *label, const Strv *command, bool is_build);

/* Briefly. Returns the status, and what it printed. */
int step_capture(Work *work, const char *directory, const Strv *command, Buffer *out);

/* checkout.c: fills in the revision, and whether tracked files have changes. */
void checkout_examine(Work *work);

/* keep.c */

/* Keeps target, as it is built now, as its newest build, unless that is the same. revision may be NULL.
 * Returns whether there is a new one. */
int keep_add(Work *work, const Target *target, const char *revision);

/* Takes the newest back, unless it gets as far as an input. */
int keep_verify(Work *work, const Target *target);

/* Removes the builds that nothing needs any more; with retired, all. */
void keep_prune(Update *update, const char *target, bool retired);

/* report.c: each also keeps work->log for the targets. */
void report_success(Work *work, const char *target, const char *outcome);
void report_failure(Work *work, const Strv *targets);
void report_metrics(const Update *update);

/* Removes all that is kept of a target. */
void report_forget(const Work *work, const char *target);
