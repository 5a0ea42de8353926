/* An engine as a process of ours. We adopt its orphans, so all our descendants are the engine. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "corpus/corpus.h"
#include "digest/digest.h"
#include "runner/alias.h"
#include "runner/debugger.h"
#include "runner/dictionaries.h"
#include "runner/harvest.h"
#include "runner/plain.h"
#include "runner/sandbox.h"
#include "runner/seeding.h"
#include "runner/tracer.h"
#include "state/layout.h"

/* What tells a program how to reach systemd, the bus, Docker or an agent. */
static const char *const private_variables[] = {
    "NOTIFY_SOCKET=", "LISTEN_", "WATCHDOG_", "JOURNAL_STREAM=",  "INVOCATION_ID=", "SYSTEMD_", "MANAGERPID=",
    "DBUS_",          "DOCKER_", "SSH_",      "XDG_RUNTIME_DIR=", "FUZZPIPE_",
};

static void inherit_environment(Strv *env) {
    for (char **assignment = environ; *assignment; assignment++) {
        bool is_ours = !strchr(*assignment, '=');
        for (size_t i = 0; i < ARRAY_SIZE(private_variables); i++)
            is_ours |= startswith(*assignment, private_variables[i]) != NULL;
        if (!is_ours)
            env_put(env, *assignment);
    }
}

static char *file_stamp(const char *path) {
    struct stat st = { 0 };
    (void) stat(path, &st);
    return xasprintf("%ju:%ju:%jd:%jd.%ld", (uintmax_t) st.st_dev, (uintmax_t) st.st_ino,
                     (intmax_t) st.st_size, (intmax_t) st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
}

static int native_identify(const Config *config, const Target *target, char **ret_stamp, Error *error) {
    (void) config, (void) error;
    *ret_stamp = file_stamp(target->command.items[0]);
    return 0;
}

static int native_digest(const Config *config, const Target *target, char **ret_digest, Error *error) {
    char sha256[SHA256_HEX_SIZE + 1];
    (void) config;

    const int r = digest_file(target->command.items[0], sha256);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", target->command.items[0]);
    *ret_digest = xasprintf("sha256:%s", sha256);
    return 0;
}

static bool native_is_unbuilt(const Config *config, const Target *target) {
    (void) config;
    return target->command.count > 0 && access(target->command.items[0], F_OK) < 0 && errno == ENOENT;
}

/* Its source has chosen the program already. */
static bool native_use_build(Target *target, const KeptBuild *build) {
    return kept_is_run_by(build, target);
}

static void native_list_files(const Target *target, Strv *paths) {
    strv_add(paths, target->origin);
    if (target->command.count > 0) {
        strv_addf(paths, "%s.options", target->command.items[0]);
        strv_add(paths, target->command.items[0]);
    }
    STRV_FOREACH (word, &target->command)
        if (startswith(word, "-dict="))
            strv_add(paths, word + strlen("-dict="));
    /* Such as a dictionary, or a CmpLog build. */
    STRV_FOREACH (word, &target->engine_args)
        if (word[0] == '/')
            strv_add(paths, word);
    if (target->replayer.count > 0)
        strv_add(paths, target->replayer.items[0]);
    strv_extend(paths, &target->seeds);
}

static int native_set_tool(Run *run, const char *program, char **ret_output, Error *error) {
    (void) error;
    strv_add(&run->tool, program);
    *ret_output = path_join(run->directory, RUN_OUTPUT);
    return 0;
}

static bool limits_hold(const Settings *settings) {
    const Limits limits = cgroup_limits(CGROUP_ALL);
    return limits.millicores != ABSENT && limits.millicores <= settings->millicores &&
           limits.memory != ABSENT && limits.memory <= settings->memory;
}

static int confine(Run *run, const Strv *writable, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    const int r = run->target->settings.sandbox ? sandbox_wrap(run, writable, tmp, &run->wrapper, error) : 0;
    /* Neither says whether the host can confine it. */
    if (r == -EAGAIN || r == -ETIMEDOUT)
        return r;
    if (r < 0 && !run->lenient)
        return error_set(error, r, "cannot confine %s: %s", run->target->name, error->message);
    if (r < 0)
        strv_addf(&run->warnings, "%s runs unconfined: %s", run->target->name, error->message);
    if (!env_get(&run->target->settings.env, "TMPDIR"))
        env_set(&run->setup.env, "TMPDIR", run->wrapper.count > 0 ? "/tmp" : tmp);
    return 0;
}

static int native_check(Run *run, bool thorough, Error *error) {
    AUTO_FREE char *artifacts = path_join(run->directory, CAMPAIGN_ARTIFACTS);
    AUTO_FREE char *work = path_join(run->directory, CAMPAIGN_WORK);
    AUTO_FREE char *inputs = path_join(run->directory, RUN_INPUTS);
    AUTO_FREE char *reports = path_join(run->directory, CAMPAIGN_REPORTS);
    AUTO_FREE char *tracer = tracer_program();
    AUTO_FREE char *line_buffer = tracer_line_buffer();
    CLEANUP(strv_done) Strv writable = { 0 };
    const Target *target = run->target;
    EngineSetup *setup = &run->setup;
    (void) thorough;

    run_reset(run, inputs);
    if (run->purpose == PURPOSE_FUZZ)
        setup->corpus =
            target->corpus ? xstrdup(target->corpus) : layout_corpus(run->config->state, target->name);
    inherit_environment(&setup->env);
    env_merge(&setup->env, &target->settings.env);
    int r = run->engine->set_up(setup, target, &(Places){ artifacts, work }, error);
    if (r == 0)
        r = dictionaries_make_plain(run, error);

    strv_add_all(&writable, setup->corpus, artifacts);
    if (setup->has_work)
        strv_add(&writable, work);
    if (run->tool.count > 0) {
        strv_take(&writable, path_join(run->directory, RUN_OUTPUT));
        if (r == 0 && run->attended)
            debugger_put_in(run);
        else
            run_put_first(run, &run->tool);
    } else if (target->artifacts && run->purpose == PURPOSE_FUZZ)
        strv_add(&writable, target->artifacts);
    if (r == 0 && tracer_set_up(run, &(TracerPaths){ tracer, line_buffer, reports }))
        strv_add(&writable, reports);
    STRV_FOREACH (path, &writable)
        if (r == 0)
            r = run_make_directory(path, error);
    if (r < 0)
        return r;

    run->mirror = xstrdup(target->mirror);
    run_set_build(run, target->command.items[0], &(Strv){ 0 });
    run->build.stamp = file_stamp(target->command.items[0]);
    r = confine(run, &writable, error);
    if (r == 0 && setup->uses_shell && run->tool.count == 0)
        alias_unsafe_paths(run);
    run_put_first(run, &run->tracer);
    return r;
}

static int add_first_input(const Run *run, Error *error) {
    CLEANUP(closedirp) DIR *dir = opendir(run->setup.corpus);
    struct stat st;

    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (fstatat(dirfd(dir), entry->d_name, &st, 0) == 0 && S_ISREG(st.st_mode) && st.st_size > 0)
            return 0;
    const int r = corpus_add_minimal(run->setup.corpus, error);
    return MIN(r, 0);
}

static int prepare_corpus(const Run *run, Error *error) {
    int r = harvest_begin(run, error) ?: seeding_run(run, error);
    if (r == 0 && run->setup.needs_input)
        r = add_first_input(run, error);
    return r == -ENOSPC ? -EAGAIN : r;
}

static int lay_out_work(const Run *run, Error *error) {
    AUTO_FREE char *work = path_join(run->directory, CAMPAIGN_WORK);
    const int r = run->engine->lay_out ? run->engine->lay_out(&run->setup, run->target, work, error) : 0;
    return r == -ENOSPC ? -EAGAIN : r;
}

/* bwrap runs unconfined, so it must not start with a variable such as the target's LD_PRELOAD. It
 * reads them from a file, which also keeps them out of ps(1), and sets them for the engine. */
static int spawn_confined(Run *run) {
    CLEANUP(strv_done) Strv argv = { 0 }, env = { 0 };
    CLEANUP(buffer_done) Buffer words = { 0 };

    STRV_FOREACH (assignment, &run->setup.env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        const char *const parts[] = { "--setenv", name, assignment + strlen(name) + 1 };
        for (size_t i = 0; i < ARRAY_SIZE(parts) && name[0] != '\0'; i++)
            buffer_append(&words, parts[i], strlen(parts[i]) + 1);
    }
    AUTO_CLOSE int fd = fd_of_data(words.data, words.size);
    if (fd < 0)
        return fd;

    inherit_environment(&env);
    strv_add_all(&argv, run->wrapper.items[0], "--args", "3");
    strv_add_array(&argv, (const char *const *) run->wrapper.items + 1);
    strv_extend(&argv, &run->setup.command);
    return run_spawn(run, (Spawn){ .argv = &argv, .env = &env, .fds[3] = fd });
}

static int seed_and_spawn(Run *run, Error *error) {
    const Target *target = run->target;
    int r = run->purpose == PURPOSE_FUZZ && run->tool.count == 0 ? prepare_corpus(run, error) : 0;
    if (r == 0)
        r = lay_out_work(run, error);
    if (r < 0)
        return r;

    (void) tree_adopt_orphans();
    run->enforced = limits_hold(&target->settings);
    run->oom_kills_before = cgroup_oom_kills();
    run->cpu_before = tree_cpu_of(RUSAGE_CHILDREN);
    run->started_at = time_now();
    if (run->wrapper.count > 0) {
        r = spawn_confined(run);
        return r < 0 ? error_set(error, r, "cannot run %s: %m", run->wrapper.items[0]) : 0;
    }
    r = run_spawn(
        run, (Spawn){ .argv = &run->setup.command, .env = &run->setup.env, .directory = target->directory });
    return r < 0 ? error_set(error, r, "cannot run %s in %s: %m", target->command.items[0], target->directory)
                 : 0;
}

static int native_start(Run *run, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    int r = run_make_directory(tmp, error);

    /* The corpus may be in someone's own directory, and they must be able to read what we add. */
    const mode_t mask = umask(022);
    if (r == 0)
        r = seed_and_spawn(run, error);
    (void) umask(mask);
    return r;
}

/* Every process gets the signal, since libFuzzer's parent passes nothing on to its workers. Only bwrap does
 * not: it would die, and so kill the engine before that has printed its last figures. */
static void native_signal(Run *run, int number) {
    tree_signal_below(run->wrapper.count > 0 && number != SIGKILL ? run->pid : getpid(), number);
    /* For a kernel that does not list children in /proc. */
    if (number == SIGKILL)
        (void) kill(run->pid, number);
}

static int native_measure(Run *run, Usage *ret_usage) {
    *ret_usage = tree_measure_below(getpid());
    ret_usage->cpu += tree_cpu_of(RUSAGE_CHILDREN) - run->cpu_before;
    return 0;
}

static int native_finish(Run *run, int status, Ending *ret_ending, Error *error) {
    (void) error;
    tree_kill_children(NULL, 0);
    *ret_ending = (Ending){ .status = status, .oom_killed = cgroup_oom_kills() > run->oom_kills_before };
    return 1;
}

/* The engine died with its launcher. */
static int native_recover(Run *run, Ending *ret_ending, Buffer *output, Error *error) {
    (void) run, (void) output, (void) error;
    *ret_ending = (Ending){ .status = ABSENT };
    return 0;
}

static int native_mirror(Run *run, const char *path, Error *error) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    if (!run->mirror)
        return -ENOENT;

    AUTO_FREE char *copy = path_join(run->mirror, path_basename(path));
    int r = artifact_read(AT_FDCWD, path, &contents);
    /* Triage has removed a duplicate. */
    if (r == -ENOENT)
        return 0;
    const mode_t mask = umask(022);
    if (r == 0)
        r = directory_make(run->mirror, 0775);
    if (r == 0)
        r = file_replace(copy, contents.data, contents.size, 0644);
    (void) umask(mask);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", copy) : 0;
}

static int native_discard(Run *run, const char *artifact, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };
    corpus_find_copies(run->setup.corpus, artifact, &names);

    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(run->setup.corpus, name);
        if (unlink(path) < 0)
            return error_set(error, negative_errno(), "cannot remove %s: %m", path);
    }
    return (int) names.count;
}

static int native_clean(Run *run, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    const int r = directory_remove(tmp);
    return r < 0 ? error_set(error, r, "cannot remove %s: %m", tmp) : 0;
}

const Runner native_runner = {
    .limited_by = "this systemd",
    .needs_unit_limits = true,
    .runs_as_caller = true,
    .provides_corpus = true,
    .check = native_check,
    .identify = native_identify,
    .digest = native_digest,
    .is_unbuilt = native_is_unbuilt,
    .use_build = native_use_build,
    .list_files = native_list_files,
    .set_tool = native_set_tool,
    .plain_command = plain_native_command,
    .start = native_start,
    .signal = native_signal,
    .measure = native_measure,
    .finish = native_finish,
    .recover = native_recover,
    .mirror = native_mirror,
    .discard = native_discard,
    .clean = native_clean,
};
