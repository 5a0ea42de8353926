/* The verbs of fuzz-state. Each returns 0, or a negative errno with the reason in error. */
#pragma once

#include "base/error.h"
#include "config/config.h"
#include "db/db.h"

typedef struct Call {
    const Config *config;
    const char *name; /* of the archive */
    int archive;      /* open for writing or for reading */
    Error error;
} Call;

int verb_backup(Call *call);  /* backup.c */
int verb_restore(Call *call); /* restore.c */
int verb_repair(Call *call);  /* repair.c */
int verb_check(Call *call);

/* artifacts.c: records each artifact in the state directory that has no row, and says how many there were. */
int record_artifacts(const char *state, Error *error);

/* backup.c: whether an entry at the top of the state directory stays out of an archive, and where it is. */
bool is_left_out(const char *name);

/* main.c: shows what is under way on a terminal, a few times a second. */
void show_progress(const char *what, int64_t count);
