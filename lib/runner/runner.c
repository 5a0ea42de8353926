#include "runner/runner.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/dialect.h"
#include "digest/digest.h"
#include "event/json.h"
#include "process/spawn.h"

static const Runner *const runners[RUNNER_KIND_COUNT] = {
    [RUNNER_NATIVE] = &native_runner,
    [RUNNER_DOCKER] = &docker_runner,
};

const Runner *runner_of(const Target *target) {
    return runners[target->runner];
}

const Runner *runner_find(const char *name) {
    return runners[runner_kind_of(name)];
}

const Runner *runner_of_build(const KeptBuild *build) {
    return build->program ? &native_runner : &docker_runner;
}

bool target_is_unbuilt(const Config *config, const Target *target) {
    return runner_of(target)->is_unbuilt(config, target);
}

Run run_new(const Config *config, const char *target_name, char *owner, char *directory) {
    return (Run){
        .config = config, .target_name = target_name, .owner = owner, .directory = directory, .output = -1
    };
}

static void forget_check(Run *run) {
    engine_setup_done(&run->setup);
    build_done(&run->build);
    strv_done(&run->wrapper);
    strv_done(&run->tracer);
    str_replace(&run->line_buffer, NULL);
    strv_done(&run->warnings);
    str_replace(&run->usual_artifacts, NULL);
    str_replace(&run->mirror, NULL);
}

void run_reset(Run *run, const char *inputs) {
    forget_check(run);
    run->setup.purpose = run->purpose;
    run->setup.carry_on = run->carry_on;
    run->setup.measures = run->purpose == PURPOSE_FUZZ && run->tool.count > 0;
    if (run->purpose != PURPOSE_FUZZ)
        run->setup.corpus = xstrdup(inputs);
    STRV_FOREACH (name, &run->inputs)
        strv_take(&run->setup.inputs, path_join(inputs, name));
}

void run_done(Run *run) {
    forget_check(run);
    closep(&run->output);
    strv_done(&run->inputs);
    strv_done(&run->tool);
    free(run->corpus_warning);
    free(run->made_dictionary);
    free(run->owner);
    free(run->directory);
}

int run_spawn(Run *run, Spawn spawn) {
    AUTO_CLOSE int ours = -1, theirs = process_output_pipe(&ours);
    if (theirs < 0)
        return theirs;

    if (!run->attended) {
        spawn.fds[STDIN_FILENO] = SPAWN_NULL;
        spawn.fds[STDOUT_FILENO] = spawn.fds[STDERR_FILENO] = theirs;
    }
    spawn.orphan_signal = SIGKILL;
    spawn.expendable = true;
    const pid_t pid = process_spawn(&spawn);
    if (pid < 0)
        return pid;
    closep(&run->output);
    run->output = take_fd(&ours);
    run->pid = pid;
    return 0;
}

void run_put_first(Run *run, const Strv *words) {
    CLEANUP(strv_done) Strv command = run->setup.command;
    run->setup.command = (Strv){ 0 };
    strv_extend(&run->setup.command, words);
    strv_extend(&run->setup.command, &command);
}

int run_make_directory(const char *path, Error *error) {
    int r = directory_make(path, 0770);
    if (r == 0 && faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) < 0)
        r = negative_errno();
    if (r == -ENOSPC)
        return error_set(error, -EAGAIN, "cannot make %s: the disk is full", path);
    return r < 0 ? error_set(error, r,
                             "cannot write in %s: %m; give this user access, or choose another place", path)
                 : 0;
}

void run_set_build(Run *run, const char *name, const Strv *build_args) {
    const char *variable = dialect_get(config_dialect(run->config, run->target_name), DIALECT_VARIABLE);
    AUTO_JSON json_t *object = must_have(json_object());
    json_put_env(object, "build_args", build_args);
    run->build.name = xstrdup(name);
    run->build.modules = xstrdup(env_get(&run->setup.env, variable) ?: "");
    run->build.build_args = json_format(json_object_get(object, "build_args"));
}

void corpus_find_copies(const char *directory, const char *artifact, Strv *names) {
    CLEANUP(closedirp) DIR *dir = opendir(directory);
    char wanted[SHA256_HEX_SIZE + 1], found[SHA256_HEX_SIZE + 1];
    struct stat original, st;

    if (!dir || stat(artifact, &original) < 0 || digest_file(artifact, wanted) < 0)
        return;
    for (const struct dirent *entry; (entry = readdir(dir));) {
        AUTO_FREE char *path = path_join(directory, entry->d_name);
        if (lstat(path, &st) == 0 && S_ISREG(st.st_mode) && st.st_size == original.st_size &&
            digest_file(path, found) == 0 && streq(found, wanted))
            strv_add(names, entry->d_name);
    }
}
