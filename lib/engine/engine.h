/* What a supervisor must know of a fuzzing engine: how to start it, and how to tell from its
 * output what became of it. Its numbers are fuzzlog2prom's business. */
#pragma once

#include "config/settings.h"

/* What the output of one attempt has shown so far. Start it as { 0 }. */
typedef struct Signs {
    bool alive;         /* it is this engine, and has got past its own start-up */
    bool fuzzing;       /* it has got through its corpus */
    bool forked;        /* it reports at intervals of its own accord */
    bool limit_reached; /* it has done the runs or the time that it was told to */
    bool interrupted;   /* a signal has ended it */
    bool misconfigured;
    unsigned reports;    /* status lines */
    char artifact[256];  /* the name of the file that it saved as it failed */
    char complaint[400]; /* its first error, or else its last line */
    bool has_error;
} Signs;

/* How an engine is to run. */
typedef struct EngineSetup {
    /* What is wanted, if it is not plain fuzzing. */
    bool carry_on; /* to go on past a crash, at the price of its report */
    Strv inputs;   /* only to run these, as the engine will name them, with no timer of its own */

    Strv command;
    Strv direct; /* for a replay in a script: a command that needs no script, if there is one */
    Strv env;
    int64_t workers;   /* in fork mode; 0 for one plain process; ABSENT if we cannot tell */
    int64_t rss_limit; /* bytes for all its workers together, or ABSENT */
    int64_t timeout;   /* for one input */
    char *corpus;
} EngineSetup;

typedef struct Engine {
    const char *name;
    void (*read_line)(Signs *signs, const char *line);

    /* Adds flags to setup->command. A corpus that the command names replaces setup->corpus; it may
     * be relative to directory, which is NULL if it is not on this host. */
    void (*set_flags)(EngineSetup *setup, const Settings *settings, const char *artifacts,
                      const char *directory);

    /* For a command that takes no flags from us: sets variables that script, its text, may read,
     * and adds to the flags within it. Empties the command if it cannot be made to replay. */
    void (*set_variables)(EngineSetup *setup, const Settings *settings, const char *script);

    /* What the flag that says where artifacts go starts with. */
    const char *artifact_flag;

    /* Ends it between two inputs, with its last figures. A hung target goes on to its timeout. */
    int gentle_signal;
} Engine;

extern const Engine libfuzzer_engine;

/* NULL if there is none of that name. */
const Engine *engine_find(const char *name);

void engine_setup_done(EngineSetup *setup);
