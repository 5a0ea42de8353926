/* A project's own commands, as the owner of its folder. */
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "budget/building.h"
#include "process/spawn.h"
#include "process/tree.h"
#include "update.h"

#define DEFAULT_TIMEOUT (2 * HOUR)
#define GRACE (10 * SECOND)

enum {
    LOOK_INTERVAL_MSEC = 200
};

static void add_switch(Strv *argv, Owner owner) {
    const struct passwd *user = getpwuid(owner.uid);
    const char *home = user ? user->pw_dir : "/";

    strv_add_all(argv, "setpriv", "--pdeathsig=keep");
    strv_addf(argv, "--reuid=%u", owner.uid);
    strv_addf(argv, "--regid=%u", owner.gid);
    strv_add_all(argv, user ? "--init-groups" : "--clear-groups", "--reset-env", "env");
    strv_addf(argv, "PATH=%s/.cargo/bin:%s/.local/bin:%s:/usr/local/go/bin", home, home,
              getenv("PATH") ?: "/usr/bin:/bin");
}

static Strv as_owner(Owner owner, const char *directory, bool no_cache, const Strv *command) {
    Strv argv = { 0 };

    if (geteuid() == 0 && owner.uid != 0)
        add_switch(&argv, owner);
    strv_add_all(&argv, "env", "-C", directory, "GIT_TERMINAL_PROMPT=0");
    strv_addf(&argv, "FUZZPIPE_NO_CACHE=%s", no_cache ? "1" : "");
    /* A unit of the system has none, and Go builds nothing without a place for its cache. */
    const struct passwd *user = getenv("HOME") ? NULL : getpwuid(owner.uid);
    if (user)
        strv_addf(&argv, "HOME=%s", user->pw_dir);
    strv_extend(&argv, command);
    return argv;
}

int step_capture(Owner owner, const char *directory, const Strv *command, Buffer *out, Buffer *err) {
    CLEANUP(strv_done) Strv argv = as_owner(owner, directory, false, command);
    return process_capture(&argv, 10 * MINUTE, out, err);
}

/* By default half of the budget. */
static int64_t build_millicores(const Work *work) {
    const int64_t budget = budget_of(&work->update->config).millicores;
    return MIN(work->source->build_millicores ?: MAX(budget / 2000, 1) * 1000, budget);
}

static bool has_room(const Update *update, int64_t millicores) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    return campaign_list_live(update->db, &live) == 0 &&
           budget_load(&live).reserved.millicores + millicores <= budget_of(&update->config).millicores;
}

/* The claim lasts until the source is done, so that campaigns do not come and go between its targets. */
static int await_cores(Work *work, const char *label, int64_t deadline) {
    Update *update = work->update;
    const int64_t millicores = build_millicores(work);

    if (update->claim < 0 && (update->claim = building_claim(update->config.state, millicores)) < 0)
        return error_set(&work->error, update->claim, "cannot write in %s: %m", update->config.state);
    for (bool said = false; !has_room(update, millicores); said = true) {
        if (!said)
            log_info("%s: waiting for campaigns to give up %g CPUs", label, (double) millicores / 1000);
        update->stopped |= signals_wait_stop(update->signals, LOOK_INTERVAL_MSEC);
        if (update->stopped || time_monotonic() >= deadline)
            return error_set(&work->error, -EBUSY,
                             "the build got no CPUs; stop or resume the paused campaigns");
    }
    return 0;
}

/* Unlike a quota, this needs no systemd, and tells make and cargo how many jobs to run. */
static pid_t spawn_on_cores(const Spawn *spawn, int64_t cores) {
    cpu_set_t all, few;

    if (cores == 0 || sched_getaffinity(0, sizeof all, &all) < 0)
        return process_spawn(spawn);
    few = all;
    for (size_t cpu = 0; CPU_COUNT(&few) > cores; cpu++)
        CPU_CLR(cpu, &few);
    (void) sched_setaffinity(0, sizeof few, &few);
    const pid_t pid = process_spawn(spawn);
    (void) sched_setaffinity(0, sizeof all, &all);
    return pid;
}

/* The last line that holds more than blanks. */
static char *last_line(const Buffer *log) {
    const char *text = buffer_text(log);
    size_t end = log->size, start;

    while (end > 0 && strchr(" \t\r\n", text[end - 1]))
        end--;
    for (start = end; start > 0 && end - start < 300 && !strchr("\r\n", text[start - 1]);)
        start--;
    return xstrndup(text + start, end - start);
}

static bool read_some(Work *work, const char *label, int *fd) {
    const size_t limit = (size_t) work->update->config.disk_log;
    char chunk[32768];

    const ssize_t n = *fd < 0 ? -1 : read(*fd, chunk, sizeof chunk);
    if (n == 0)
        closep(fd);
    if (n <= 0)
        return false;
    buffer_append(&work->log, chunk, (size_t) n);
    if (work->log.size > limit)
        buffer_erase(&work->log, 0, work->log.size - limit / 2);
    if (cli_is_terminal(STDERR_FILENO)) {
        AUTO_FREE char *last = last_line(&work->log), *line = xasprintf("%s: %s", label, last);
        cli_progress(line);
    }
    return true;
}

/* Returns the status, or -ETIMEDOUT. SIGTERM comes first, so that git leaves no lock behind. */
static int attend(Work *work, const char *label, pid_t pid, int *output, int64_t deadline) {
    Update *update = work->update;
    bool ending = false;
    int status;

    while ((status = process_poll(pid)) == -EAGAIN && !(ending && time_monotonic() >= deadline)) {
        struct pollfd fds[] = { { .fd = update->signals, .events = POLLIN },
                                { .fd = *output, .events = POLLIN } };
        (void) poll(fds, ARRAY_SIZE(fds), time_poll_timeout(deadline));
        (void) read_some(work, label, output);
        update->stopped |= signals_take_stop(update->signals);
        if (!ending && (update->stopped || time_monotonic() >= deadline)) {
            (void) kill(-pid, SIGTERM);
            deadline = time_monotonic() + GRACE;
            ending = true;
        }
    }
    tree_kill_children(NULL, 0);
    for (int reads = 0; reads < 64 && read_some(work, label, output);)
        reads++;
    cli_progress(NULL);
    return ending ? -ETIMEDOUT : status;
}

int step_run(Work *work, const char *label, const Strv *command, bool is_build) {
    const int64_t timeout = work->source->build_timeout ?: DEFAULT_TIMEOUT;
    AUTO_FREE char *words = strv_join(command, " ");
    CLEANUP(strv_done) Strv argv = as_owner(work->owner, work->folder, work->no_cache, command);
    int ends[2];

    buffer_clear(&work->log);
    const int r = is_build ? await_cores(work, label, time_monotonic() + timeout) : 0;
    if (r < 0)
        return r;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(&work->error, negative_errno(), "cannot make a pipe: %m");
    AUTO_CLOSE int ours = ends[0], theirs = ends[1];
    (void) fcntl(ours, F_SETFL, O_NONBLOCK);

    log_info("%s: running %s", label, words);
    buffer_printf(&work->log, "$ %s\n", words);
    /* Ours lets the state directory's group write, and shuts out the user who is to run the result. */
    const mode_t mask = umask(022);
    const pid_t pid = spawn_on_cores(
        &(Spawn){ .argv = &argv, .fds = { SPAWN_NULL, theirs, theirs }, .orphan_signal = SIGTERM },
        is_build ? (build_millicores(work) + 999) / 1000 : 0);
    (void) umask(mask);
    closep(&theirs);
    if (pid < 0)
        return error_set(&work->error, pid, "cannot run %s: %m", argv.items[0]);

    const int status = attend(work, label, pid, &ours, time_monotonic() + timeout);
    AUTO_FREE char *last = last_line(&work->log);
    if (status == -ETIMEDOUT)
        return error_set(&work->error, status,
                         "'%s' was ended after %s; raise build-timeout: if it needs more", words,
                         format_duration(timeout).text);
    return status == 0
               ? 0
               : error_set(&work->error, -EIO, "'%s' has failed with status %d: %s", words, status, last);
}
