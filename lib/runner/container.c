/* An engine in a container. Our child is the docker client, which only carries its output: the
 * container outlives that, and the daemon alone knows how it ended. */
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"
#include "docker/image.h"
#include "docker/mounts.h"
#include "docker/podman.h"
#include "docker/script.h"
#include "process/child.h"
#include "runner/bundle.h"
#include "runner/debugger.h"
#include "runner/dictionaries.h"
#include "runner/images.h"
#include "runner/plain.h"
#include "runner/tracer.h"
#include "runner/write-probe.h"
#include "state/layout.h"

/* The volume that holds the usual artifact directory is mounted here again, with nothing over it.
 * The daemon makes that directory as root, so only a copy through the daemon can get there. */
#define MIRROR_VOLUME "/.fuzzpipe/volume"

#define INPUTS "/.fuzzpipe/inputs"
#define REPORTS "/.fuzzpipe/reports"

/* The folder of the run that holds a copy of the tool, and the container's names for it and for RUN_OUTPUT.
 */
#define RUN_TOOLS "tools"
#define CONTAINER_TOOLS "/.fuzzpipe/tools"
#define CONTAINER_OUTPUT "/.fuzzpipe/output"

/* We have proved that the daemon finds the run's directory, but not that it finds our programs. So these are
 * mounted from copies in the run's directory. */
#define TRACER "/.fuzzpipe/fuzz-trace"
#define LINE_BUFFER "/.fuzzpipe/line-buffer.so"

/* What the daemon reports for a container that was running when the host went down. */
enum {
    STATUS_HOST_LOST = 255
};

static char *name_of(const Run *run) {
    return docker_container_name(run->config, run->target_name, run->owner);
}

static void add_limits(Strv *argv, const Run *run) {
    const Settings *settings = &run->target->settings;

    if (run->replay_millicores > 0)
        strv_add(argv, "--cpu-shares=102");
    /* Not --cpus, which refuses more cores than the daemon's host has, whatever the budget says. */
    strv_addf(argv, "--cpu-quota=%" PRId64, (run->replay_millicores ?: settings->millicores) * 100);
    strv_add(argv, "--cpu-period=100000");
    strv_addf(argv, "--memory=%" PRId64, settings->memory);
    strv_addf(argv, "--memory-swap=%" PRId64, settings->memory);
    strv_addf(argv, "--pids-limit=%" PRId64, settings->tasks);
    if (!settings->network)
        strv_add(argv, "--network=none");
}

static void add_mounts(Run *run, const char *artifacts, const ArtifactPlaces *places) {
    const Container *container = &run->target->container;
    const Mount *volume = places->usual ? mounts_find(container, places->usual) : NULL;

    for (const Mount *mount = container->mounts; mount < container->mounts + container->mount_count; mount++)
        if (!streq(mount->target, places->written ?: ""))
            mounts_add(&run->wrapper, container, mount, mount->target);
    mounts_add_bind(&run->wrapper, container, artifacts, places->written, false);

    if (run->purpose != PURPOSE_FUZZ) {
        AUTO_FREE char *inputs = path_join(run->directory, RUN_INPUTS);
        mounts_add_bind(&run->wrapper, container, inputs, INPUTS, true);
    }
    if (run->tool.count > 0) {
        AUTO_FREE char *tools = path_join(run->directory, RUN_TOOLS);
        AUTO_FREE char *output = path_join(run->directory, RUN_OUTPUT);
        mounts_add_bind(&run->wrapper, container, tools, CONTAINER_TOOLS, true);
        mounts_add_bind(&run->wrapper, container, output, CONTAINER_OUTPUT, false);
    } else if (run->purpose == PURPOSE_FUZZ && volume && volume->source && !volume->read_only) {
        mounts_add(&run->wrapper, container, volume, MIRROR_VOLUME);
        run->mirror = path_join(MIRROR_VOLUME, path_below(places->usual, volume->target));
        strv_addf(&run->wrapper, "--label=" DOCKER_LABEL_MIRROR "=%s", run->mirror);
    }
}

static void add_options(Run *run) {
    const Container *container = &run->target->container;
    Strv *argv = &run->wrapper;

    /* An engine as process 1 would ignore the signals for which it has no handler yet. Docker's log is small,
     * since we read it only after a launcher has died. */
    strv_add_all(argv, "--pull=never", "--init", "--log-driver=json-file", "--log-opt=max-size=2m",
                 "--log-opt=max-file=2");
    strv_extend(argv, &container->options);
    docker_add_identity(argv, run->config, run->target_name, run->owner);
    if (run->instance)
        strv_addf(argv, "--label=" DOCKER_LABEL_INSTANCE "=%s", run->instance);
    add_limits(argv, run);
    if (run->attended)
        strv_add_all(argv, "--interactive", isatty(STDIN_FILENO) ? "--tty" : NULL);
    if (container->user)
        strv_addf(argv, "--user=%s", container->user);
    if (container->working_dir)
        strv_addf(argv, "--workdir=%s", container->working_dir);
}

static void container_list_files(const Target *target, Strv *paths) {
    const char *compose_file = target->container.compose_file;
    if (!compose_file)
        return;
    AUTO_FREE char *project = path_dirname(compose_file);
    strv_add(paths, compose_file);
    strv_take(paths, path_join(project, ".env"));
}

static int container_set_tool(Run *run, const char *program, char **ret_output, Error *error) {
    AUTO_FREE char *tools = path_join(run->directory, RUN_TOOLS);
    int r = bundle_program(program, tools, CONTAINER_TOOLS, &run->tool, error);
    if (r == 0 && run->attended)
        r = debugger_bundle_python(run, program, tools, CONTAINER_TOOLS, error);
    if (r == 0)
        *ret_output = xstrdup(CONTAINER_OUTPUT);
    return r;
}

static int remove_leftovers(const Run *run, Error *error) {
    AUTO_FREE char *name = name_of(run);
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    (void) directory_remove(tmp);
    return docker_remove(run->config, name, error);
}

static int container_clean(Run *run, Error *error) {
    return docker_timeout_as_again(remove_leftovers(run, error));
}

/* As with artifacts, the container may write them as anyone. */
static int mount_reports(Run *run, Error *error) {
    AUTO_FREE char *reports = path_join(run->directory, CAMPAIGN_REPORTS);
    const int r = run_make_directory(reports, error);
    if (r < 0)
        return r;
    (void) chmod(reports, S_ISGID | 0777);
    mounts_add_bind(&run->wrapper, &run->target->container, reports, REPORTS, false);
    return 0;
}

static int container_check(Run *run, bool thorough, Error *error) {
    AUTO_FREE char *artifacts = path_join(run->directory, CAMPAIGN_ARTIFACTS);
    CLEANUP(artifact_places_done) ArtifactPlaces places = { 0 };
    AUTO_JSON json_t *image = NULL;

    run_reset(run, INPUTS);
    int r = images_inspect(run->config, run->target, &image, error);
    if (r == 0)
        r = image_set_up(run->config, run->target, run->engine, image, run->owner, &run->setup, &places,
                         error);
    if (r == 0)
        r = run_make_directory(artifacts, error);
    if (r == 0 && thorough && (r = remove_leftovers(run, error)) == 0)
        r = mounts_verify_project(run->config, run->target, run->owner, error);
    if (r < 0)
        return r;

    /* The container may run as anyone. The directories above keep the host's users out. */
    (void) chmod(artifacts, S_ISGID | 0777);
    r = tracer_set_up(run, &(TracerPaths){ TRACER, LINE_BUFFER, REPORTS }) ? mount_reports(run, error) : 0;
    if (r < 0)
        return r;
    if (run->attended) {
        env_set(&run->setup.env, "PYTHONHOME", CONTAINER_TOOLS);
        debugger_put_in(run);
    } else if (run->tool.count > 0 &&
               !script_put_tool(&run->setup.command, run->engine->artifact_flag, &run->tool))
        run_put_first(run, &run->tool);
    add_options(run);
    AUTO_FREE char *corpus = thorough ? image_corpus(run->target, run->engine, image) : NULL;
    r = thorough ? write_probe_run(run, corpus, error) : 0;
    if (r < 0)
        return r;
    strv_add_all(&run->warnings, run->corpus_warning);
    add_mounts(run, artifacts, &places);
    run->usual_artifacts = TAKE(places.usual);
    run_set_build(run, run->target->container.image, &run->target->container.build_args);
    run->build.digest = docker_image_id(image);
    run->build.stamp = xstrdup("");
    return 0;
}

/* Values may be secrets, so they go in a file, where ps(1) does not show them. Only those that the file's
 * format cannot hold go on the command line. */
static int add_environment(Strv *argv, const Strv *env, const char *path) {
    CLEANUP(buffer_done) Buffer lines = { 0 };
    STRV_FOREACH (assignment, env)
        if (strpbrk(assignment, "\r\n") || assignment[0] == '#' || strlen(assignment) > 60000 ||
            !utf8_is_valid(assignment, strlen(assignment)))
            strv_addf(argv, "--env=%s", assignment);
        else
            buffer_printf(&lines, "%s\n", assignment);
    strv_addf(argv, "--env-file=%s", path);
    return file_replace(path, lines.data, lines.size, 0600);
}

static int mount_copy(Strv *argv, const Run *run, const char *file, const char *inside, Error *error) {
    AUTO_FREE char *copy = xasprintf("%s/" CAMPAIGN_TMP "/%s", run->directory, path_basename(file));
    CLEANUP(buffer_done) Buffer contents = { 0 };

    const int r = file_read(file, GIB, &contents) ?: file_replace(copy, contents.data, contents.size, 0755);
    if (r < 0)
        return error_set(error, r == -ENOSPC ? -EAGAIN : r, "cannot copy %s to %s: %s", file, copy,
                         strerror(-r));
    mounts_add_bind(argv, &run->target->container, copy, inside, true);
    return 0;
}

static int mount_tracer(Strv *argv, const Run *run, Error *error) {
    AUTO_FREE char *program = tracer_program();

    const int r = mount_copy(argv, run, program, TRACER, error);
    if (r < 0 || !run->line_buffer)
        return r;
    return mount_copy(argv, run, run->line_buffer, LINE_BUFFER, error);
}

static int create(Run *run, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    AUTO_FREE char *env_file = path_join(tmp, "environment");
    CLEANUP(strv_done) Strv argv = docker_argv(run->config, "create");
    CLEANUP(strv_done) Strv command = { 0 };

    int r = run_make_directory(tmp, error);
    if (r == 0 && run->tracer.count > 0)
        r = mount_tracer(&argv, run, error);
    if (r < 0)
        return r;
    r = add_environment(&argv, &run->setup.env, env_file);
    if (r < 0)
        return error_set(error, r == -ENOSPC ? -EAGAIN : r, "cannot write %s: %s", env_file, strerror(-r));
    strv_extend(&argv, &run->wrapper);
    strv_extend(&command, &run->tracer);
    /* Docker carries the two streams apart, and on a busy host puts a piece of one into the middle of the
     * other's line, which changes a mismatch's signature. Only a shell in the container can join them first.
     */
    script_add_with_one_stream(&command, &run->setup.command);
    strv_addf(&argv, "--entrypoint=%s", command.items[0]);
    strv_add_all(&argv, "--", run->target->container.image);
    strv_add_array(&argv, (const char *const *) command.items + 1);

    r = podman_call_making_sources(run->config, run->target, run->owner, tmp, &argv, error);
    /* A launcher that was killed may have left one behind. */
    if (r == -EINVAL && strstr(error->message, "already in use")) {
        AUTO_FREE char *name = name_of(run);
        r = docker_remove(run->config, name, error) ?: docker_call(run->config, &argv, NULL, error);
    }
    (void) unlink(env_file);
    return r;
}

static int attach(Run *run, const char *verb, const char *option, Error *error) {
    AUTO_FREE char *name = name_of(run);
    CLEANUP(strv_done) Strv argv = docker_argv(run->config, verb, option, name);
    const int r = run_spawn(run, (Spawn){ .argv = &argv });
    return r < 0 ? error_set(error, r, "cannot run %s: %m", argv.items[0]) : 0;
}

static int inspect(const Run *run, json_t **ret_container, Error *error) {
    AUTO_FREE char *name = name_of(run);
    return docker_timeout_as_again(docker_inspect(run->config, "container", name, ret_container, error));
}

static int make_dictionary_plain(Run *run, const json_t *container, Error *error) {
    AUTO_FREE char *name = name_of(run);
    AUTO_FREE char *working_dir =
        path_join("/", json_get_text(json_object_get(container, "Config"), "WorkingDir") ?: "");

    const int r = dictionaries_mount_plain(run, name, working_dir, error);
    if (r <= 0)
        return r;
    return docker_remove(run->config, name, error) ?: create(run, error);
}

static int container_start(Run *run, Error *error) {
    AUTO_JSON json_t *container = NULL;
    int r = create(run, error);
    if (r == 0)
        r = inspect(run, &container, error);
    if (r == 0)
        r = make_dictionary_plain(run, container, error);
    if (r < 0)
        return docker_timeout_as_again(r);

    /* Where the kernel has no controller, the daemon drops the limit with a mere warning. */
    const json_t *limits = json_object_get(container, "HostConfig");
    run->enforced = json_get_count(limits, "CpuQuota") > 0 && json_get_count(limits, "Memory") > 0;
    run->oom_kills_before = host_oom_kills();
    return attach(run, "start", run->attended ? "--interactive" : "--attach", error);
}

static void container_signal(Run *run, int number) {
    AUTO_FREE char *name = name_of(run);
    AUTO_FREE char *option = xasprintf("--signal=%s", sigabbrev_np(number));
    CLEANUP(strv_done) Strv argv = docker_argv(run->config, "kill", option, name);
    Error ignored;

    /* The client may be stuck on a daemon that does not answer. */
    if (docker_call(run->config, &argv, NULL, &ignored) < 0 && number == SIGKILL && run->pid > 0)
        (void) kill(run->pid, SIGKILL);
}

/* The daemon's process ids mean something here only if it shares our host and namespace. */
static pid_t find_root(const Run *run) {
    AUTO_JSON json_t *container = NULL;
    CLEANUP(buffer_done) Buffer cgroups = { 0 };
    Error ignored;

    const int64_t pid = inspect(run, &container, &ignored) < 0
                            ? 0
                            : json_get_count(json_object_get(container, "State"), "Pid");
    if (pid <= 0)
        return 0;
    AUTO_FREE char *path = xasprintf("/proc/%" PRId64 "/cgroup", pid);
    (void) file_read(path, 64 * KIB, &cgroups);
    return strstr(buffer_text(&cgroups), json_get_text(container, "Id") ?: "?") ? (pid_t) pid : -1;
}

static int container_measure(Run *run, Usage *ret_usage) {
    if (run->root == 0 && run->pid > 0)
        run->root = find_root(run);
    return run->root > 0 && run->pid > 0 ? tree_measure(run->root, ret_usage) : -ESRCH;
}

static bool is_running(const json_t *container) {
    return json_is_true(json_object_get(json_object_get(container, "State"), "Running"));
}

static Ending ending_of(const json_t *container) {
    const json_t *state = json_object_get(container, "State");
    const int64_t status = json_get_count(state, "ExitCode");
    const bool never_ran = streq(json_get_text(state, "Status") ?: "", "created");
    const bool refused = (json_get_text(state, "Error") ?: "")[0] != '\0';

    return (Ending){
        .status = never_ran && !refused ? ABSENT : status,
        .oom_killed = json_is_true(json_object_get(state, "OOMKilled")),
        .cut_off = status == STATUS_HOST_LOST,
    };
}

static int container_finish(Run *run, int status, Ending *ret_ending, Error *error) {
    AUTO_JSON json_t *container = NULL;
    (void) status;

    const int r = inspect(run, &container, error);
    run->cut_off |= r == -EAGAIN;
    if (r == -ENOENT) {
        *ret_ending = (Ending){ .status = ABSENT };
        return 1;
    }
    if (r < 0)
        return r;
    if (is_running(container)) {
        run->cut_off = false;
        return attach(run, "attach", "--no-stdin", error);
    }
    *ret_ending = ending_of(container);
    if (run->purpose == PURPOSE_REPLAY) {
        /* Had the host gone down, we would not be here. So STATUS_HOST_LOST is the target's own status. */
        ret_ending->cut_off = false;
        /* The daemon often misses a kill for memory. A replay is short, so we take any such kill on the host
         * in that time for its own. */
        ret_ending->oom_killed |= host_oom_kills() > run->oom_kills_before;
    }
    ret_ending->cut_off |= run->cut_off;
    return 1;
}

static int container_recover(Run *run, Ending *ret_ending, Buffer *output, Error *error) {
    AUTO_FREE char *name = name_of(run);
    CLEANUP(strv_done) Strv stop = docker_argv(run->config, "stop", name);
    CLEANUP(strv_done) Strv logs = docker_argv(run->config, "logs", "--tail=2000", name);
    AUTO_JSON json_t *container = NULL;

    *ret_ending = (Ending){ .status = ABSENT };
    int r = inspect(run, &container, error);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    const json_t *labels = json_object_get(json_object_get(container, "Config"), "Labels");
    str_replace(&run->mirror, xstrdup(json_get_text(labels, DOCKER_LABEL_MIRROR)));

    if (is_running(container))
        return docker_call(run->config, &stop, NULL, error);
    *ret_ending = ending_of(container);
    /* Only libFuzzer runs in containers. The target, which would say so, may no longer be configured. */
    run->engine = &libfuzzer_engine;
    (void) child_capture(&logs, MINUTE, output, output);
    return 0;
}

static int container_mirror(Run *run, const char *path, Error *error) {
    if (!run->mirror)
        return 0;
    AUTO_FREE char *name = name_of(run);
    AUTO_FREE char *destination = xasprintf("%s:%s/", name, run->mirror);
    CLEANUP(strv_done) Strv argv = docker_argv(run->config, "cp", path, destination);
    AUTO_JSON json_t *container = NULL;

    const int r = docker_call(run->config, &argv, NULL, error);
    if (r != -EINVAL)
        return r;
    /* Podman copies through the process of a container that it believes to be running, and an engine ends
     * just after it has saved an artifact. A look at the container makes Podman notice that. */
    return inspect(run, &container, error) ?: docker_call(run->config, &argv, NULL, error);
}

/* The engine's files are root's, so another container of its image removes them. */
static int remove_inside(Run *run, const Mount *volume, const char *path, Error *error) {
    CLEANUP(strv_done) Strv argv =
        docker_argv(run->config, "run", "--rm", "--network=none", "--entrypoint=rm");
    mounts_add(&argv, &run->target->container, volume, volume->target);
    strv_add_all(&argv, "--", run->target->container.image, "--", path);
    return docker_call(run->config, &argv, NULL, error);
}

/* Knows one layout: corpus/ beside the artifact directory, in a bind mount. */
static int container_discard(Run *run, const char *artifact, Error *error) {
    AUTO_FREE char *corpus = run->usual_artifacts ? path_join(run->usual_artifacts, "../corpus") : NULL;
    const Mount *volume = corpus ? mounts_find(&run->target->container, corpus) : NULL;
    CLEANUP(strv_done) Strv names = { 0 };
    if (!volume || volume->type != MOUNT_BIND)
        return 0;

    AUTO_FREE char *ours = path_join(volume->source, path_below(corpus, volume->target));
    corpus_find_copies(ours, artifact, &names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(corpus, name);
        const int r = remove_inside(run, volume, path, error);
        if (r < 0)
            return r;
    }
    return (int) names.count;
}

const Runner docker_runner = {
    .least_memory = 6 * MIB,
    .limited_by = "Docker",
    .may_miss_oom_kill = true,
    .identify_is_slow = true,
    .problem_prevents_build = true,
    .store = &images_store,
    .check = container_check,
    .identify = images_identify,
    .digest = images_identify,
    .is_unbuilt = images_is_unbuilt,
    .use_build = images_use_build,
    .list_files = container_list_files,
    .set_tool = container_set_tool,
    .plain_command = plain_container_command,
    .start = container_start,
    .signal = container_signal,
    .measure = container_measure,
    .find_root = find_root,
    .finish = container_finish,
    .recover = container_recover,
    .mirror = container_mirror,
    .discard = container_discard,
    .clean = container_clean,
    .list_containers = docker_list,
    .kill_orphan = docker_kill_instance,
};
