/* What the verbs of corpus share: a job on one target's locked corpus, in which its inputs are gathered and
 * merged, and those that fail are recorded. A function that takes an Error gives -ECANCELED once a signal
 * asks us to stop. */
#pragma once

#include "runner/folder.h"
#include "verbs.h"

typedef struct CorpusJob {
    Call *call;
    const Target *target;
    Folder folder; /* the caller locates it */
    mode_t umask;  /* the user's */
    int signals;
    CorpusStore store;
    CampaignList campaigns; /* the target's live ones */
    Snapshot snapshot;

    /* From corpus_job_merge(). */
    char *kept;       /* a directory of the inputs that it has kept */
    char *failures;   /* and one of those that fail, named as artifacts */
    Strv failed;      /* their SHA-1s */
    int64_t recorded; /* those that were no finding before */
} CorpusJob;

#define CORPUS_JOB_INIT(call_, target_)                                                                      \
    { .call = (call_), .target = (target_), .folder = FOLDER_INIT, .signals = -1 }

/* Locks the target's corpus, and takes a snapshot of its folder, of what a running engine has not put
 * there yet, of its published version and of its seeds. */
int corpus_job_begin(CorpusJob *job, Error *error);
void corpus_job_done(CorpusJob *job);

/* Has fuzz-exec find the inputs of a directory that add to those of base, which may be NULL. Of several
 * variants it takes the first that can run. */
int corpus_job_merge(CorpusJob *job, const char *inputs, const char *base, Error *error);

/* Merges the snapshot under each variant that can run. So all that any of them needs is kept, and each has
 * run every input that is not. */
int corpus_job_merge_variants(CorpusJob *job, Error *error);

/* Changes the target's folder. Its running engines read it again if must_reload is set, as for inputs that
 * are new to them, or if they would miss what was removed. */
int corpus_job_amend(CorpusJob *job, const char *from, const Difference *difference, bool must_reload,
                     Error *error);

/* Prints the result: object with the counts that all verbs have, or text. Frees object. */
void corpus_job_report(const CorpusJob *job, json_t *object, const char *text);

/* Reports r, unless it is 0, and returns the exit status. */
int corpus_job_status(const CorpusJob *job, int r, const Error *error);

int corpus_minimise(Call *call);
int corpus_import(Call *call);
int corpus_export(Call *call);
