/* Bugs for people, and for other people's tools. Each int is the exit status. */
#pragma once

#include "db/bug.h"
#include "db/example.h"
#include "verbs.h"

/* Its targets, with commas, for the caller to free. */
char *bug_targets_text(const Bug *bug);

/* One screen, or with --full all. */
int bug_show(const Call *call, const Bug *bug);

/* SARIF 2.1.0, on stdout. */
int export_sarif(const Call *call, const BugIdList *ids);

/* A new directory, named by the call's third argument, with all that a tracker needs. */
int export_bundle(const Call *call, const Bug *bug);
