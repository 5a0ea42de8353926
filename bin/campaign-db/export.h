/* Bugs for other people's tools. Each returns the exit status. */
#pragma once

#include "db/bug.h"
#include "db/example.h"
#include "verbs.h"

/* SARIF 2.1.0, on stdout. */
int export_sarif(const Call *call, const BugList *bugs);

/* A new directory, named by the call's third argument, with all that a tracker needs. */
int export_bundle(const Call *call, const Bug *bug);
