/* What the verbs of corpus share: one target's turn, in which its inputs are gathered and merged, and those
 * that fail are recorded. A function that takes an Error gives -ECANCELED once a signal asks us to stop. */
#pragma once

#include "runner/folder.h"
#include "verbs.h"

typedef struct Turn {
    Call *call;
    const Target *target;
    Folder folder; /* the caller locates it */
    mode_t umask;  /* the user's */
    int signals;
    Lineage lineage;
    CampaignList campaigns; /* the target's live ones */
    Snapshot snapshot;

    /* From turn_merge(). */
    char *kept;       /* a directory of the inputs that it has kept */
    char *failures;   /* and one of those that fail, named as artifacts */
    Strv failed;      /* their SHA-1s */
    int64_t recorded; /* those that were no finding before */
} Turn;

#define TURN_INIT(call_, target_)                                                                            \
    { .call = (call_), .target = (target_), .folder = FOLDER_INIT, .signals = -1 }

/* Waits for the target's turn, and takes a snapshot of its folder, of what a running engine has not put
 * there yet, of its published version and of its seeds. */
int turn_begin(Turn *turn, Error *error);
void turn_done(Turn *turn);

/* Has fuzz-exec find the inputs of a directory that add to those of base, which may be NULL. */
int turn_merge(Turn *turn, const char *inputs, const char *base, Error *error);

/* Changes the target's folder, and has its running engines read it again if they must. They must if
 * is_news says that they have not had what is added. */
int turn_amend(Turn *turn, const char *from, const Difference *difference, bool is_news, Error *error);

/* Prints the result: object with the counts that all verbs have, or text. Frees object. */
void turn_report(const Turn *turn, json_t *object, const char *text);

/* Reports r, unless it is 0, and returns the exit status. */
int turn_status(const Turn *turn, int r, const Error *error);

int corpus_minimise(Call *call);
int corpus_import(Call *call);
int corpus_export(Call *call);
