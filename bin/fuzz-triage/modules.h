/* Running a differential fuzzer with only some of its modules. */
#pragma once

#include "run.h"

/* The caller sets options and signals. Each function that takes an Error returns as run_once() does. */
typedef struct Modules {
    const Options *options;
    int signals;
    Strv keys;
    bool keys_known;
} Modules;

void modules_done(Modules *modules);

/* Fills in the keys: those of the dialect, or else those that the fuzzer lists when it refuses a made-up one.
 * There are none if it is not differential, and they stay unknown if the run was inconclusive. */
int modules_find_keys(Modules *modules, const char *input, RunLimits limits, Error *error);

/* A run with some of the modules. */
typedef struct ModuleRun {
    InputOutcome outcome;
    char *name;    /* of the first module, or else its key */
    char *failure; /* why the run has failed or could not start, or NULL */
    Transcript transcript;
    Signature signature; /* of its failure */
} ModuleRun;

void module_run_done(ModuleRun *run);

/* keys has commas between them. A run that cannot start is a failed one here. */
int modules_run(const Modules *modules, const char *keys, const Strv *inputs, RunLimits limits,
                ModuleRun *run, Error *error);

/* ask.c: runs each module alone on input, and stores the table of their answers in run, which is the run of
 * that input with all modules. If run has failed, the table is appended to its report, which is signed again.
 * run becomes inconclusive if any of the extra runs was. */
int modules_ask(Modules *modules, const char *input, RunLimits limits, InputRun *run, Error *error);
