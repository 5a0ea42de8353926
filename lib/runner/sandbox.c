#include "runner/sandbox.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "process/child.h"
#include "process/status.h"
#include "runner/userns.h"
#include "target/dictionary.h"
#include "target/kept.h"

#define PROBE_TIMEOUT MINUTE

/* Where the sockets of the bus, of Docker and of a user's session lie. */
static const char *const hidden[] = { "/tmp", "/run" };

static bool is_hidden(const char *path) {
    for (size_t i = 0; i < ARRAY_SIZE(hidden); i++) {
        const char *below = path_below(path, hidden[i]);
        if (below && below[0] != '\0')
            return true;
    }
    return false;
}

static bool is_file_or_directory(const char *path) {
    struct stat st;
    return stat(path, &st) == 0 && (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode));
}

static void expose_one(Strv *exposed, const char *path) {
    if (path && is_hidden(path) && !strv_contains(exposed, path))
        strv_add(exposed, path);
}

/* Lets the engine read path even if it lies in a hidden place; never a socket. */
static void expose(Strv *exposed, const char *path) {
    AUTO_FREE char *real = path[0] == '/' && is_file_or_directory(path) ? realpath(path, NULL) : NULL;
    AUTO_FREE char *named = real ? path_join("/", path) : NULL;
    expose_one(exposed, named);
    expose_one(exposed, real);
}

/* A word may be a path, -flag=PATH, or a list such as A=PATH:PATH. */
static void expose_mentioned(Strv *exposed, const Strv *words) {
    STRV_FOREACH (word, words) {
        AUTO_FREE char *copy = xstrdup(word);
        expose(exposed, word);
        expose(exposed, word + strcspn(word, "=") + (strchr(word, '=') != NULL));
        for (char *rest = copy; rest;)
            expose(exposed, strsep(&rest, "=:"));
    }
}

static void add_readable(Strv *argv, const Run *run) {
    CLEANUP(strv_done) Strv exposed = { 0 };
    AUTO_FREE char *beside = path_dirname(run->target->command.items[0]);
    const char *last = NULL;

    expose(&exposed, beside);
    expose(&exposed, run->target->directory);
    expose(&exposed, run->tool.count > 0 ? run->tool.items[0] : "");
    expose(&exposed, run->tracer.count > 0 ? run->tracer.items[0] : "");
    expose(&exposed, run->line_buffer ?: "");
    expose_mentioned(&exposed, &run->target->command);
    expose_mentioned(&exposed, &run->target->replayer);
    expose_mentioned(&exposed, &run->target->engine_args);
    expose_mentioned(&exposed, &run->target->settings.env);
    expose(&exposed, run->target->engine_path ?: "");
    if (run->target->settings.network)
        expose(&exposed, "/etc/resolv.conf");

    strv_sort(&exposed);
    STRV_FOREACH (path, &exposed)
        if (!last || !path_below(path, last)) {
            strv_add_all(argv, "--ro-bind", path, path);
            last = path;
        }
}

static void hide(Strv *argv, const char *path) {
    AUTO_FREE char *real = realpath(path, NULL);
    struct stat st;
    if (!real || stat(real, &st) < 0)
        return;
    if (S_ISDIR(st.st_mode))
        strv_add_all(argv, "--tmpfs", real);
    else
        strv_add_all(argv, "--ro-bind", "/dev/null", real);
}

/* Mounts path under its real name, and also under the name that the engine is given, since that may lead
 * through a link in a hidden directory. */
static void add_binding(Strv *argv, const char *option, const char *path) {
    AUTO_FREE char *real = realpath(path, NULL);
    if (real && !streq(real, path))
        strv_add_all(argv, option, real, real);
    if (!real || streq(real, path) || is_hidden(path))
        strv_add_all(argv, option, path, path);
}

/* A variant may use the dictionary in the kept build of another. */
static void add_kept_dictionaries(Strv *argv, const Target *target, const char *builds,
                                  const char *own_build) {
    const Strv *words =
        engine_traits(target->engine)->dictionary_option ? &target->engine_args : &target->command;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = dictionary_at(words, i, target->engine);
        AUTO_FREE char *path = word && word[0] == '/' ? path_join("/", word) : NULL;
        if (path && path_below(path, builds) && !path_below(path, own_build) && is_file_or_directory(path))
            add_binding(argv, "--ro-bind", path);
    }
}

static void add_mounts(Strv *argv, const Run *run, const Strv *writable, const char *tmp) {
    AUTO_FREE char *beside = path_dirname(run->target->command.items[0]);
    AUTO_FREE char *build = path_dirname(beside);
    AUTO_FREE char *builds = path_join(run->config->state, KEPT_BUILDS);
    const char *docker_host = getenv("DOCKER_HOST");
    const char *docker_socket = docker_host ? startswith(docker_host, "unix://") : NULL;

    strv_add_all(argv, "--tmpfs", "/run", "--bind", tmp, "/tmp");
    add_readable(argv, run);
    hide(argv, run->config->state);
    hide(argv, run->config->path);
    for (size_t i = 0; i < run->config->receiver_count; i++)
        if (run->config->receivers[i].token_file)
            hide(argv, run->config->receivers[i].token_file);
    if (docker_socket)
        hide(argv, docker_socket);
    if (path_below(build, builds))
        add_binding(argv, "--ro-bind", build);
    if (run->made_dictionary)
        add_binding(argv, "--ro-bind", run->made_dictionary);
    add_kept_dictionaries(argv, run->target, builds, path_below(build, builds) ? build : beside);
    STRV_FOREACH (path, writable)
        add_binding(argv, "--bind", path);
    strv_add_all(argv, "--chdir", run->target->directory);
}

/* A container often forbids a new /proc. The engine then sees the host's processes, but its user
 * namespace still keeps it from looking into them. */
static void add_namespaces(Strv *argv, const Run *run, bool own_pids) {
    strv_add_all(argv, "bwrap", "--die-with-parent", "--new-session", "--unshare-ipc", "--cap-drop", "ALL");
    /* Root still has to write in directories that the user fuzzpipe has made. */
    if (geteuid() == 0)
        strv_add_all(argv, "--cap-add", "CAP_DAC_OVERRIDE");
    if (!run->target->settings.network)
        strv_add(argv, "--unshare-net");
    strv_add_all(argv, "--ro-bind", "/", "/", "--dev", "/dev");
    if (own_pids)
        strv_add_all(argv, "--unshare-pid", "--proc", "/proc");
    else
        strv_add(argv, "--unshare-user");
}

static int try_namespaces(const Strv *wrapper, Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    strv_extend(&argv, wrapper);
    strv_add(&argv, "true");
    const int status = child_capture(&argv, PROBE_TIMEOUT, &said, &said);
    if (status == -ENOENT)
        return error_set(error, status, "bwrap is missing; install bubblewrap");
    if (status == -ETIMEDOUT)
        return error_set(error, status,
                         "the host was too slow to answer: bwrap did not end within %s; try again when it is "
                         "less busy",
                         format_duration(PROBE_TIMEOUT).text);
    if (status < 0)
        return error_set(error, status, "cannot run bwrap: %m");
    const char *text = buffer_text(&said);
    if (status > EXIT_SIGNAL)
        return error_set(error, -EAGAIN, "bwrap was killed by signal %d", status - EXIT_SIGNAL);
    return status == 0 ? 0
                       : error_set(error, -EPERM, "%.*s; %s", (int) strcspn(text, "\n"), text, userns_cure());
}

static int choose_namespaces(const Run *run, Strv *ret_wrapper, Error *error) {
    int r = -EPERM;
    for (int own_pids = 1; own_pids >= 0 && r == -EPERM; own_pids--) {
        strv_done(ret_wrapper);
        add_namespaces(ret_wrapper, run, own_pids);
        r = run->unprobed ? 0 : try_namespaces(ret_wrapper, error);
    }
    return r;
}

int sandbox_wrap(const Run *run, const Strv *writable, const char *tmp, Strv *ret_wrapper, Error *error) {
    const int r = choose_namespaces(run, ret_wrapper, error);
    if (r < 0) {
        strv_done(ret_wrapper);
        return r;
    }
    add_mounts(ret_wrapper, run, writable, tmp);
    strv_add(ret_wrapper, "--");
    return 0;
}
