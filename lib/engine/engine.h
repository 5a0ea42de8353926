/* What a supervisor must know of a fuzzing engine: how to start it, and how to tell from its
 * output what became of it. Its numbers are fuzzlog2prom's business. */
#pragma once

#include "base/buffer.h"
#include "engine/outlived.h"
#include "policy/lever.h"
#include "target/libfuzzer-words.h"
#include "target/target.h"

/* What the output of one attempt has shown so far. Start it as { 0 }. */
typedef struct Signs {
    bool alive;         /* it is this engine, and has got past its own start-up */
    bool fuzzing;       /* it has got through its corpus */
    bool merged;        /* in fork mode: it has read its corpus, and starts its first job */
    bool forked;        /* it is in fork mode, and so reports after each job */
    bool limit_reached; /* it has done the runs or the time that it was told to */
    bool interrupted;   /* a signal has ended it */
    bool misconfigured;
    bool no_good_input;  /* it gives up, since every input of its corpus fails */
    unsigned reports;    /* status lines */
    int64_t edges;       /* the last count that it has printed, or 0 */
    int64_t inputs;      /* the same, of the inputs that it keeps */
    int64_t failures;    /* that it has gone on from, in fork mode */
    char artifact[256];  /* the name of the file that it saved as it failed */
    char complaint[400]; /* its first error, or else its last line */
    bool has_error;
    bool complaint_goes_on; /* in the next line */
    char suspect[200];      /* the last line that sounded like an error */
    char tried[256];        /* the input that it ran last, at its start or in a replay loop */
    bool tried_crashes;     /* the last line says that it leaves that input out, for a crash */
    bool tried_hangs;       /* or for a hang */
    Outlived outlived;
    bool has_dictionary;        /* libFuzzer has read entries from one */
    bool blames_dictionary;     /* for not starting */
    char dictionary_fault[200]; /* AFL++'s first warning that it leaves out entries */
} Signs;

typedef enum Purpose {
    PURPOSE_FUZZ,
    PURPOSE_REPLAY,     /* run a few inputs, with no timer of the engine's own */
    PURPOSE_REPLAY_ALL, /* run a corpus, which is too long for a command line */
    PURPOSE_SCREEN,     /* the same, but only what the engine would save is a failure */
    PURPOSE_MERGE,      /* leave in ENGINE_MERGED those inputs of a corpus that add coverage */
} Purpose;

/* Whether someone will read what the target prints. */
static inline bool purpose_is_replay(Purpose purpose) {
    return purpose == PURPOSE_REPLAY || purpose == PURPOSE_REPLAY_ALL;
}

/* In the directory for artifacts. */
#define ENGINE_MERGED "merged"

#define ONE_RUN_INPUT "{input}"

/* The run of one input. */
typedef struct OneRun {
    Strv words;        /* ONE_RUN_INPUT within one stands for the input's path */
    size_t program_at; /* the words before that one only prepare for the target's program */
    bool on_stdin;     /* no word names the input */
} OneRun;

/* How someone who has the project's source, but not our build, runs one input. */
typedef struct ByHand {
    char *place; /* to copy the input to */
    char *directory;
    Strv words;
} ByHand;

/* How an engine is to run. */
typedef struct EngineSetup {
    /* What is wanted. Paths are as the engine will see them. */
    Purpose purpose;
    bool carry_on; /* go on past a crash, although its report is then lost */
    bool measures; /* in place of fuzzing: the command is what fuzz-cov takes after its options */
    Strv inputs;   /* of PURPOSE_REPLAY; a screening may run just these, at once */
    char *corpus;  /* unless it is to fuzz: a directory of just the inputs */

    Strv command;
    Strv direct;    /* for a replay in a script: a command that needs no script, if there is one */
    OneRun one;     /* where command is a loop: its body */
    ByHand by_hand; /* empty where that is the same */
    Strv env;
    int64_t workers;   /* 0 for one plain process; ABSENT if we cannot tell */
    int64_t rss_limit; /* bytes for all its workers together, or ABSENT */
    int64_t timeout;   /* for one input */
    bool has_work;     /* it needs Places.work, and keeps its findings and new inputs there */
    bool needs_input;  /* it does not start on an empty corpus */
    bool uses_shell;   /* it hands its paths to a shell, unquoted */
} EngineSetup;

/* A native engine's own directories, beside its corpus. */
typedef struct Places {
    const char *artifacts;
    const char *work; /* lasts as long as the campaign */
} Places;

/* How far an engine's files had got when they were last read. Start it as { 0 }. */
typedef struct Progress {
    struct WorkerProgress *workers;
    size_t count;
    int64_t edges; /* 0 until this attempt has written a count */
} Progress;

/* flag and value make one word. */
typedef struct EngineFlag {
    const char *flag;
    const char *value;
} EngineFlag;

enum {
    LIMIT_FLAGS_MAX = 4
};

/* Its name, and the keys that it takes, are in config/engines.h. */
typedef struct Engine {
    bool can_merge;
    bool merges_onto;      /* its merge builds on what is in ENGINE_MERGED, and saves the inputs that fail */
    bool tells_start;      /* in a replay, Signs.alive means that the target has started, not just a loop */
    bool tells_dictionary; /* Signs.has_dictionary is false only if it has read no entry */
    bool opaque;           /* its lines may be of a kind that we do not know */
    bool rewrites_inputs;  /* a saved input may be spelt otherwise than its original in the corpus */
    bool forks_workers;    /* its workers run in jobs, and report only at the end of each */
    bool checks_leaks;     /* it leaves LeakSanitizer on */
    bool counts_edges;     /* Signs.edges or Progress.edges tells what it finds */
    bool has_sancov;       /* its programs have the tables of edges that fuzz-cov reads */
    bool has_dictionary_levels; /* a dictionary may be named as FILE@LEVEL */

    void (*read_line)(Signs *signs, const char *line);

    /* Makes setup->command for a native target, and adds to setup->env. A corpus that the target's
     * command names replaces setup->corpus. Fails for what would keep the engine from starting. */
    int (*set_up)(EngineSetup *setup, const Target *target, const Places *places, Error *error);

    /* Checks what it needs of this host, and gives the path of its own program. May be NULL. */
    int (*preflight)(const Target *target, const Strv *env, char **ret_program, Error *error);

    /* Fills Places.work before each start of a native engine. May be NULL. */
    int (*lay_out)(const EngineSetup *setup, const Target *target, const char *work, Error *error);

    /* For an engine that keeps its figures in files: appends status lines if they have changed. The
     * first call comes before its start, and only notes what earlier attempts have left. */
    void (*read_progress)(Progress *progress, const EngineSetup *setup, const char *work, Buffer *lines);

    /* The next four are NULL unless it runs in containers. This adds flags to setup->command. */
    void (*set_flags)(EngineSetup *setup, const Settings *settings, const char *artifacts);

    /* For a command that takes no flags from us: sets variables that script, its text, may read,
     * and adds to the flags within it. Empties the command if it cannot be made to replay. */
    void (*set_variables)(EngineSetup *setup, const Settings *settings, const char *script,
                          const char *artifacts);

    /* Whether the word of a command at that index names a corpus. */
    WordRole (*word_role)(const Strv *command, size_t index);

    /* What the flag that says where artifacts go starts with. */
    const char *artifact_flag;

    /* Without a flag for a lever that it lacks. The dictionary's value is its path, and so is NULL here. */
    EngineFlag lever_flags[LEVER_COUNT];

    /* Spares it work that each start would repeat, and that finds nothing. The flag may be NULL. */
    EngineFlag thrift_flag;

    /* The flags that have it end after so many runs or seconds. */
    const char *limit_flags[LIMIT_FLAGS_MAX];

    /* The signal that ends it between two inputs, with its last figures; a hung target goes on to its
     * timeout. 0 for an engine that reports often enough without being restarted. */
    int gentle_signal;
} Engine;

extern const Engine libfuzzer_engine;
extern const Engine aflpp_engine;
extern const Engine go_engine;
extern const Engine command_engine;

const Engine *engine_of(const Target *target);

void engine_setup_done(EngineSetup *setup);

/* For the engines. */

static inline int64_t engine_cores(const Settings *settings) {
    return MAX(settings->millicores / 1000, 1);
}

/* Quotes a word for a shell, but for each part in it, which becomes the shell's text. part may be NULL. */
char *shell_word(const char *word, const char *part, const char *text);

/* Keeps line as the complaint, unless an error is there already. */
void signs_complain(Signs *signs, const char *line, bool is_error);

/* Makes setup run command once for each input, in a shell's loop that starts with a line of
 * ENGINE_RUNNING. placeholder in a word stands for the input's path; with none, that comes last or,
 * if on_stdin, the input is standard input. A screening ends only at a signal or SCREEN_TIMED_OUT. */
#define ENGINE_RUNNING "Running: "
#define SCREEN_TIMED_OUT 124 /* the status of timeout(1) */
void engine_replay_each(EngineSetup *setup, const Strv *command, const char *placeholder, bool on_stdin);
