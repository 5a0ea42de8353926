/* A target: all that must be known to run one fuzzer, wherever it was defined. */
#pragma once

#include "base/target-name.h"
#include "compose/container.h"
#include "config/config.h"
#include "config/engines.h"

typedef enum RunnerKind {
    RUNNER_NATIVE,
    RUNNER_DOCKER,
    RUNNER_KIND_COUNT,
} RunnerKind;

/* Within a Go package: a folder of inputs for each fuzz function. */
#define GO_SEEDS "testdata/fuzz"

/* What the engine go runs. The target's directory is the module's. */
typedef struct GoFunction {
    char *package; /* its folder within the module; "" for the top */
    char *function;
    char *tags; /* with commas between them, or NULL */
} GoFunction;

/* What a build checks as it runs. It may have several of these. */
typedef enum Sanitizer {
    SANITIZER_ADDRESS = 1 << 0,
    SANITIZER_MEMORY = 1 << 1,
    SANITIZER_THREAD = 1 << 2,
    SANITIZER_UNDEFINED = 1 << 3,
    SANITIZER_LEAK = 1 << 4,    /* without ASan, which includes it */
    SANITIZER_UNKNOWN = 1 << 5, /* the program does not tell, as for a script; it counts as sanitised */
} Sanitizer;

typedef struct Target {
    char *name;
    const char *source; /* the kind of its source, or "targets" */
    char *origin;       /* the file, or FILE:LINE, that defines it: the place for messages */
    char *problem;      /* why it cannot run, with the place and the cure; NULL if nothing is known */
    EngineKind engine;
    RunnerKind runner;

    /* Native: the program's absolute path, for libFuzzer the flags from its .options and .dict,
     * and then its own arguments. Container: command:, empty for the image's own. */
    Strv command;

    /* From weakest to strongest: the built-in defaults, defaults:, the source's own (env only), and the
     * target's. So env is the whole environment that the target asks for. */
    Settings settings;

    char *directory; /* native: where it runs */
    char *corpus;    /* native: corpus:, or NULL for one in the state directory */
    Strv seeds;      /* native: directories and archives, as absolute paths */
    char *mirror;    /* native: where its project expects a copy of each artifact, or NULL */
    int64_t max_len; /* native: bytes, or ABSENT */

    /* For the engines other than libFuzzer. */
    char *engine_path; /* where their programs are; NULL for PATH */
    Strv engine_args;
    Strv replayer;   /* runs one input */
    char *artifacts; /* where the engine saves findings, whatever it is told; or NULL */

    GoFunction go;
    Container container;

    /* See target/variant.h. All are empty for a target without variants. */
    char *variant;       /* this build's name */
    unsigned sanitizers; /* the Sanitizers that its program has; 0 for a plain build */
    struct Target *others;
    size_t other_count;
} Target;

typedef struct TargetList {
    Target *items; /* by name */
    size_t count;
    Strv warnings;
} TargetList;

/* Reads every source afresh, and fails if one of them is broken. */
int target_list(const Config *config, TargetList *ret_list, Error *error);

/* The targets of one source, as campaigns run them: from our copy of the newest good build, if there is one.
 */
int target_list_source(const Config *config, const SourceConfig *source, TargetList *ret_list, Error *error);

/* The same as the last build has left them: in the project or, for a Go module, in output, which may be NULL.
 */
int target_list_built(const Config *config, const SourceConfig *source, const char *output,
                      TargetList *ret_list, Error *error);

/* The targets of one Compose file, or of its folder, with the built-in settings. */
int target_list_compose(const char *path, TargetList *ret_list, Error *error);

void target_list_done(TargetList *list);

/* NULL if the list has none of that name. */
const Target *target_list_named(const TargetList *list, const char *name);

/* Finds one target, even if a source that does not hold it is broken. -ENOENT, naming the nearest,
 * if there is none; -EINVAL if a broken source may hold it. The target may still have a problem. */
int target_find(const Config *config, const char *name, Target *ret_target, Error *error);

/* The same, with its program from the kept build of that number if there is one; 0 is the newest. The variant
 * that the build is of then holds the others. */
int target_find_build(const Config *config, const char *name, int64_t build, Target *ret_target,
                      Error *error);

/* The target for a fuzzer that no source lists. command is its path and arguments; it is named
 * after the file, runs in the current directory, and gets the OSS-Fuzz files that lie beside it. */
int target_from_command(const Config *config, const Strv *command, Target *ret_target, Error *error);

/* Puts flags right after a native target's program, so that the user's own arguments overrule them. */
void target_insert_flags(Target *target, const Strv *flags);

/* The keys of the modules that a differential target's environment chooses, with commas; NULL for all. */
const char *target_chosen_modules(const Config *config, const Target *target);

void target_done(Target *target);
