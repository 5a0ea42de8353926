/* Running a differential fuzzer with only some of its modules. */
#pragma once

#include "run.h"

/* Start it with the first two. Each function that takes an Error returns as run_once() does. */
typedef struct Modules {
    const Options *options;
    int signals;
    Strv keys;
    bool keys_known;
} Modules;

void modules_done(Modules *modules);

/* Fills in the keys: those of the dialect, or else those that the fuzzer lists when it refuses a made-up one.
 * There are none if it is not differential, and they stay unknown if the run was inconclusive. */
int modules_find_keys(Modules *modules, const char *input, Bounds bounds, Error *error);

/* A run with some of the modules. */
typedef struct ModuleRun {
    Outcome outcome;
    char *name;    /* of the first module, or else its key */
    char *failure; /* why the run has failed or could not start, or NULL */
    Transcript transcript;
    Signature signature; /* of its failure */
} ModuleRun;

void module_run_done(ModuleRun *run);

/* keys has commas between them. A run that cannot start is a failed one here. */
int modules_run(const Modules *modules, const char *keys, const Strv *inputs, Bounds bounds, ModuleRun *run,
                Error *error);

/* ask.c: runs each module alone on the input that has given run, and gives that the table of answers. If it
 * has failed, its report ends with the table and is signed again. It is inconclusive if one of those runs
 * was. */
int modules_ask(Modules *modules, const char *input, Bounds bounds, Run *run, Error *error);
