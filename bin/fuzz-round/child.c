#include "child.h"

#include <signal.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/signals.h"
#include "base/target-name.h"
#include "base/text.h"

#define OUTPUT_MAX ((size_t) (64 * MIB))

enum {
    LOOK_INTERVAL_MSEC = 1000
};

static int signals = -1;
static bool stopped;

void child_watch(void) {
    if (signals < 0)
        signals = signals_open(true);
}

bool child_await(void) {
    stopped |= signals_wait_stop(signals, LOOK_INTERVAL_MSEC);
    return stopped;
}

void child_prefer_path(const char *directory) {
    AUTO_FREE char *path =
        directory ? xasprintf("%s:%s", directory, getenv("PATH") ?: "/usr/bin:/bin") : NULL;
    if (path)
        (void) setenv("PATH", path, 1);
}

static int await(pid_t pid) {
    bool told = false;
    int status;

    while ((status = process_poll(pid)) == -EAGAIN)
        if (child_await() && !told) {
            (void) kill(-pid, SIGTERM);
            told = true;
        }
    return status;
}

/* Files and not pipes, so that nothing has to be read while we wait. */
static int memory_file(const Buffer *contents) {
    AUTO_CLOSE int fd = memfd_create("fuzz-round", MFD_CLOEXEC);
    if (fd < 0)
        return negative_errno();
    const int r = contents ? fd_write_all(fd, contents->data, contents->size) : 0;
    return r < 0 ? r : lseek(fd, 0, SEEK_SET) < 0 ? negative_errno() : take_fd(&fd);
}

static void read_back(int fd, Buffer *into) {
    if (into && lseek(fd, 0, SEEK_SET) == 0)
        (void) fd_read_all(fd, OUTPUT_MAX, into);
}

int child_run(const Child *child, Error *error) {
    AUTO_CLOSE int in = memory_file(child->in), out = memory_file(NULL), err = memory_file(NULL);
    const Spawn spawn = {
        .argv = child->argv,
        .directory = child->directory,
        .fds = { in, child->out ? out : STDERR_FILENO, child->err ? err : SPAWN_INHERIT },
        .orphan_signal = SIGTERM,
    };

    child_watch();
    stopped |= signals_take_stop(signals);
    const int r = MIN(MIN(in, signals), MIN(out, err));
    const pid_t pid = r < 0 || stopped ? MIN(r, -1) : process_spawn(&spawn);
    const int status = pid < 0 ? pid : await(pid);
    if (stopped)
        return error_set(error, -ECANCELED, "stopped by a signal");
    AUTO_FREE char *line = status < 0 ? strv_join(child->argv, " ") : NULL;
    if (status < 0)
        return error_set(error, status, "cannot run '%s'%s%s: %m", line, child->directory ? " in " : "",
                         child->directory ?: "");
    read_back(out, child->out);
    read_back(err, child->err);
    return status;
}

int child_require(const Child *child, Error *error) {
    const int status = child_run(child, error);
    if (status <= 0)
        return status;
    AUTO_FREE char *line = strv_join(child->argv, " ");
    return error_set(error, -EIO, "'%s' has failed with status %d", line, status);
}

int child_run_commands(const Commands *commands, const char *directory, const char *target, Error *error) {
    int r = 0;
    for (size_t i = 0; r == 0 && i < commands->count; i++) {
        CLEANUP(strv_done) Strv argv = { 0 };
        STRV_FOREACH (word, &commands->items[i])
            strv_take(&argv, target ? target_name_expand(word, target) : xstrdup(word));
        r = child_require(&(Child){ .argv = &argv, .directory = directory }, error);
    }
    return r;
}
