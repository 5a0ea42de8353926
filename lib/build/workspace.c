#include "build/workspace.h"

#include <pwd.h>
#include <signal.h>
#include <string.h>

/* Time for git to remove its locks, and for make to remove half-written files. */
#define GRACE (10 * SECOND)

static void add_user_switch(Strv *argv, Owner owner) {
    const struct passwd *user = getpwuid(owner.uid);
    const char *home = user ? user->pw_dir : "/";

    strv_add_all(argv, "setpriv", "--pdeathsig=keep");
    strv_addf(argv, "--reuid=%u", owner.uid);
    strv_addf(argv, "--regid=%u", owner.gid);
    strv_add_all(argv, user ? "--init-groups" : "--clear-groups", "--reset-env", "env");
    strv_addf(argv, "PATH=%s/.cargo/bin:%s/.local/bin:%s:/usr/local/go/bin", home, home,
              getenv("PATH") ?: "/usr/bin:/bin");
}

/* env(1) enters the directory, since that is to be done with the owner's rights. */
static Strv wrap_command(const Workspace *workspace, const Strv *command) {
    const uid_t uid = workspace->owner ? workspace->owner->uid : geteuid();
    Strv argv = { 0 };

    if (workspace->owner && geteuid() == 0 && uid != 0)
        add_user_switch(&argv, *workspace->owner);
    strv_add_all(&argv, "env", "-C", workspace->directory, "GIT_TERMINAL_PROMPT=0");
    strv_addf(&argv, "FUZZPIPE_NO_CACHE=%s", workspace->no_cache ? "1" : "");
    /* Docker's containerd store would count a new record of each build into the image's id, and so an image
     * that has not changed would pass for a new one. */
    strv_add(&argv, "BUILDX_NO_DEFAULT_ATTESTATIONS=1");
    /* A unit of the system has no HOME, and Go builds nothing without a place for its cache. */
    const struct passwd *user = getenv("HOME") ? NULL : getpwuid(uid);
    if (user)
        strv_addf(&argv, "HOME=%s", user->pw_dir);
    strv_extend(&argv, command);
    return argv;
}

static ChildOptions child_options(const Workspace *workspace, const Strv *argv) {
    return (ChildOptions){
        .spawn = { .argv = argv,
                   .fds = { SPAWN_NULL, SPAWN_NULL, SPAWN_NULL },
                   .orphan_signal = SIGTERM,
                   .cores = workspace->cores },
        .timeout = workspace->timeout ?: BUILD_TIMEOUT_DEFAULT,
        .grace = GRACE,
        .signals = workspace->signals,
    };
}

int workspace_run(const Workspace *workspace, const Strv *command, Error *error) {
    CLEANUP(strv_done) Strv argv = wrap_command(workspace, command);
    AUTO_FREE char *words = strv_join(command, " "), *name = xasprintf("'%s'", words);
    ChildOptions options = child_options(workspace, &argv);

    options.spawn.fds[STDOUT_FILENO] = STDERR_FILENO;
    options.out = workspace->log;
    options.merges_err = true;
    options.leaves_none = true;
    const int r = child_check(child_run(&options), name, error);
    if (r == -ETIMEDOUT)
        return error_set(error, r, "%s; raise build-timeout: if it needs more", error->message);
    return r;
}

ChildEnd workspace_capture(const Workspace *workspace, const Strv *command, Buffer *out, Buffer *err) {
    CLEANUP(strv_done) Strv argv = wrap_command(workspace, command);
    ChildOptions options = child_options(workspace, &argv);

    options.out = (Sink){ .buffer = out, .limit = CHILD_CAPTURE_MAX };
    options.err = (Sink){ .buffer = err, .limit = CHILD_CAPTURE_MAX };
    options.merges_err = out == err;
    return child_run(&options);
}

char *workspace_last_line(const Buffer *log) {
    const char *text = buffer_text(log);
    size_t end = log->size, start;

    while (end > 0 && strchr(" \t\r\n", text[end - 1]))
        end--;
    for (start = end; start > 0 && end - start < 300 && !strchr("\r\n", text[start - 1]);)
        start--;
    return xstrndup(text + start, end - start);
}
