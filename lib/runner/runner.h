/* Where an engine runs: as a confined process of ours, or in a container.
 *
 * A function that takes an Error gives -EAGAIN for what is likely to pass by itself, such as a
 * daemon that is restarting. check() also gives -ETIMEDOUT, if the host was too slow to
 * answer one of its probes. That says nothing of the target, so ask again later. */
#pragma once

#include "base/buffer.h"
#include "engine/engine.h"
#include "process/cgroup.h"
#include "process/spawn.h"
#include "process/tree.h"
#include "target/build.h"
#include "target/kept.h"
#include "target/runners.h"
#include "target/target.h"

/* One attempt, or one replay. */
typedef struct Run {
    /* The caller's. recover(), mirror() and clean() can do without target and engine. */
    const Config *config;
    const Target *target;
    const Engine *engine;
    const char *target_name;
    char *owner;               /* a campaign's id, or a replay's name */
    const char *instance;      /* the campaign's, if a unit runs it; otherwise NULL */
    char *directory;           /* the owner's; it holds artifacts/ and tmp/ */
    Purpose purpose;           /* any but fuzzing finds its inputs in inputs/ */
    Strv inputs;               /* their names, as for EngineSetup.inputs */
    int64_t replay_millicores; /* for a replay's container, which no slice of ours holds */
    Strv tool;                 /* a program that is to run the engine's command, with its arguments */
    char *made_dictionary;     /* a file in directory that the engine is to read, or NULL */
    const char *clone; /* for plain_command(): the checkout of which its reader has a clone, or NULL */
    bool attended;     /* the tool is gdb, and gets our own streams */
    bool carry_on;
    bool lenient;  /* go on, with a warning, where an engine cannot be confined */
    bool untraced; /* replay without fuzz-trace */
    bool unprobed; /* check() takes it on trust that the engine can be confined */

    /* From check(). */
    EngineSetup setup;
    Build build;           /* without the digest of a file, which the caller may have cached */
    Strv wrapper;          /* the runner's own: the arguments that go before the command */
    Strv tracer;           /* fuzz-trace and its arguments, if the engine runs under it */
    char *line_buffer;     /* where that library is on this host, if the engine is to preload it */
    char *usual_artifacts; /* the runner's own: where the engine would save them without us */
    Strv warnings;
    char *corpus_warning; /* the runner's own: from a thorough check, for the later ones to repeat */

    /* From start(). */
    bool enforced; /* the kernel holds the engine to its cpus and memory */
    pid_t pid;     /* our child, which ends when the engine does */
    int output;    /* both its streams */
    pid_t root;    /* what find_root() has last said */
    char *mirror;  /* the runner's own: where mirror() copies to, as the engine would name it */
    int64_t oom_kills_before;
    int64_t cpu_before;
    int64_t started_at; /* of a native engine, once its corpus is ready; otherwise 0 */
    bool cut_off;
} Run;

/* How an engine's process or container ended. */
typedef struct Ending {
    int64_t status; /* as a shell gives it; ABSENT if nobody saw */
    bool oom_killed;
    bool cut_off; /* its host or its daemon went down */
} Ending;

/* How kept builds are held where they are not files, which fuzz-update would copy. */
typedef struct BuildStore {
    /* Keeps the build with that digest from being pruned, and lets go of it again. */
    int (*pin)(const Config *config, const char *target, int64_t number, const char *digest, Error *error);
    int (*unpin)(const Config *config, const char *target, int64_t number, Error *error);
    /* Makes the target run that build again, after a failed one has taken its name. */
    int (*restore)(const Config *config, const Target *target, const char *digest, Error *error);
} BuildStore;

/* Its name, and the keys that it takes, are in target/runners.h. */
typedef struct Runner {
    const char *limited_by;      /* what enforces cpus and memory, for a message */
    int64_t least_memory;        /* with less, it refuses to start an engine */
    bool needs_unit_limits;      /* the engine has no limits but those of its launcher's unit */
    bool runs_as_caller;         /* the engine has the user, and so the rights, of whoever starts it */
    bool may_miss_oom_kill;      /* Ending.oom_killed may be false after a kill for memory */
    bool identify_is_slow;       /* identify() and is_unbuilt() have to ask a daemon */
    bool problem_prevents_build; /* a target with a problem cannot be built */

    /* We give the engine its corpus, EngineSetup.corpus, and add the seeds and the published version
     * at each start. Otherwise the target's own command names one, which we only find. */
    bool provides_corpus;

    const BuildStore *store; /* NULL if a build is a file */

    /* Finds what would keep the engine from starting. thorough adds the checks that take a while. */
    int (*check)(Run *run, bool thorough, Error *error);

    /* A text that changes whenever the build does. Far cheaper than check(). */
    int (*identify)(const Config *config, const Target *target, char **ret_stamp, Error *error);
    /* sha256:HEX, of the program or the image. */
    int (*digest)(const Config *config, const Target *target, char **ret_digest, Error *error);
    bool (*is_unbuilt)(const Config *config, const Target *target);
    /* Makes a target from target_find_build() run that build. Returns false if it cannot. */
    bool (*use_build)(Target *target, const KeptBuild *build);

    /* Adds the paths of this host that a launcher of the target must be able to read. */
    void (*list_files)(const Target *target, Strv *paths);

    /* Before check(): has a program of ours run the engine's command, as the first words of run->tool.
     * Returns the path under which it will see RUN_OUTPUT. */
    int (*set_tool)(Run *run, const char *program, char **ret_output, Error *error);

    /* After check() of a replay of one input: see runner/plain.h. */
    char *(*plain_command)(const Run *run);

    int (*start)(Run *run, Error *error);
    void (*signal)(Run *run, int number);
    int (*measure)(Run *run, Usage *ret_usage);

    /* The engine's first process: 0 if it has not started yet, and -1 if we cannot see it. NULL where
     * that is our child. */
    pid_t (*find_root)(const Run *run);

    /* Our child has ended with status. Returns 1 once the engine has too, or 0 if a new child
     * has taken over. */
    int (*finish)(Run *run, int status, Ending *ret_ending, Error *error);

    /* Ends what a launcher that died has left running, and tells how it ended and what it last printed.
     * With any output, it sets run->engine to the engine that can read that. */
    int (*recover)(Run *run, Ending *ret_ending, Buffer *output, Error *error);

    /* Copies an artifact to where the target's own project expects it, between start() or recover()
     * and clean(). -ENOENT if this run cannot. */
    int (*mirror)(Run *run, const char *path, Error *error);

    /* Takes the inputs with an artifact's contents out of the corpus. Returns how many. */
    int (*discard)(Run *run, const char *artifact, Error *error);

    /* Leaves no process, container or temporary directory. */
    int (*clean)(Run *run, Error *error);

    /* NULL unless a daemon runs the engine. Adds the ids of the state directory's containers, each followed
     * by its owner. */
    int (*list_containers)(const Config *config, Strv *pairs, Error *error);
    /* NULL too unless a daemon does. Kills the engine that a dead launcher of an instance's unit has left,
     * without the state directory. What remains is for recover(). */
    int (*kill_orphan)(const Config *config, const char *instance, Error *error);
} Runner;

extern const Runner native_runner;
extern const Runner docker_runner;

const Runner *runner_of(const Target *target);
const Runner *runner_find(const char *name);           /* native for an unknown one */
const Runner *runner_of_build(const KeptBuild *build); /* even if its target is gone */

/* Whether its program or image is not there. */
bool target_is_unbuilt(const Config *config, const Target *target);

#define RUN_INPUTS "inputs"

/* Set where the engine itself runs as the caller, even as root. Replays then do too. */
#define RUN_AS_CALLER_VARIABLE "FUZZPIPE_RUN_AS_CALLER"

/* With a tool, the caller makes this in the run's directory, for the tool to write in. */
#define RUN_OUTPUT "output"

/* Takes over owner and directory. */
Run run_new(const Config *config, const char *target_name, char *owner, char *directory);
void run_done(Run *run);

/* For the runners. run_reset() frees what check() has made, and says what the engine is wanted
 * for; inputs is where it will see that directory. */
void run_reset(Run *run, const char *inputs);
int run_spawn(Run *run, Spawn spawn);            /* fills in the streams */
void run_put_first(Run *run, const Strv *words); /* before setup.command */
int run_make_directory(const char *path, Error *error);
void run_set_build(Run *run, const char *name, const Strv *build_args);

/* Adds the names of the files in directory that have the contents of artifact. */
void corpus_find_copies(const char *directory, const char *artifact, Strv *names);
