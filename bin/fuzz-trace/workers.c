/* fuzz-trace workers: catches the logs of libFuzzer's fork mode.
 *
 * libFuzzer makes the folder $TMPDIR/libFuzzerTemp.FuzzWithFork<PID>.dir, has each worker write K.log there,
 * and removes that as soon as the worker has ended. So a log is opened when it appears, and read when it is
 * closed or removed. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "task.h"
#include "traced.h"
#include "verbs.h"
#include "worker-report.h"

/* A target may make a temporary file for each input, so we look at $TMPDIR no more often than this. */
#define SCAN_INTERVAL (50 * MSEC)

enum {
    FOLDERS_MAX = 64, /* one for each fuzzer that the command runs at a time */
    LOGS_MAX = 1000,  /* one for each worker */
};

typedef struct Log {
    int watch;
    long job; /* K */
    int fd;
} Log;

typedef struct Folder {
    int watch;
    char *path;
} Folder;

typedef struct Watcher {
    pid_t command;
    const char *reports, *temporary;
    int inotify;
    int temporary_watch; /* reports one new file, and is then negative until the next scan */
    int64_t scanned_at;
    Folder folders[FOLDERS_MAX];
    Log logs[LOGS_MAX];
    size_t folder_count, log_count;
} Watcher;

static Folder *find_folder(Watcher *watcher, int watch) {
    for (size_t i = 0; i < watcher->folder_count; i++)
        if (watcher->folders[i].watch == watch)
            return &watcher->folders[i];
    return NULL;
}

/* K for K.log, and 0 for any other name. */
static long job_of(const char *name) {
    char *rest;
    const long job = strtol(name, &rest, 10);
    return streq(rest, ".log") ? job : 0;
}

static Log *find_log(Watcher *watcher, int watch, long job) {
    for (size_t i = 0; i < watcher->log_count; i++)
        if (watcher->logs[i].watch == watch && watcher->logs[i].job == job)
            return &watcher->logs[i];
    return NULL;
}

static void open_log(Watcher *watcher, const Folder *folder, const char *name) {
    const long job = job_of(name);
    if (job == 0 || watcher->log_count == LOGS_MAX || find_log(watcher, folder->watch, job))
        return;
    AUTO_FREE char *path = path_join(folder->path, name);
    const int fd = file_open_regular(AT_FDCWD, path);
    if (fd < 0)
        return;
    watcher->logs[watcher->log_count++] = (Log){ folder->watch, job, fd };
}

static void close_log(Watcher *watcher, Log *log) {
    worker_report_save(log->fd, watcher->reports);
    (void) close(log->fd);
    *log = watcher->logs[--watcher->log_count];
}

static void watch_folder(Watcher *watcher, const char *path) {
    CLEANUP(strv_done) Strv names = { 0 };
    const int watch =
        inotify_add_watch(watcher->inotify, path, IN_CREATE | IN_CLOSE_WRITE | IN_DELETE | IN_ONLYDIR);
    if (watch < 0 || watcher->folder_count == FOLDERS_MAX || find_folder(watcher, watch))
        return;
    Folder *folder = &watcher->folders[watcher->folder_count++];
    *folder = (Folder){ watch, xstrdup(path) };

    (void) directory_list(path, &names);
    STRV_FOREACH (name, &names)
        open_log(watcher, folder, name);
}

static void scan_temporary(Watcher *watcher) {
    CLEANUP(strv_done) Strv names = { 0 };

    watcher->scanned_at = time_monotonic();
    watcher->temporary_watch =
        inotify_add_watch(watcher->inotify, watcher->temporary, IN_CREATE | IN_ONESHOT);
    (void) directory_list(watcher->temporary, &names);
    STRV_FOREACH (name, &names) {
        const char *pid = startswith(name, "libFuzzerTemp.FuzzWithFork");
        /* Other fuzzers may share the directory. */
        if (!pid || !task_descends_from((pid_t) strtol(pid, NULL, 10), watcher->command))
            continue;
        AUTO_FREE char *path = path_join(watcher->temporary, name);
        watch_folder(watcher, path);
    }
}

/* After events were lost, the logs that are gone are those that have ended. */
static void close_removed_logs(Watcher *watcher) {
    struct stat st;
    for (size_t i = watcher->log_count; i-- > 0;)
        if (fstat(watcher->logs[i].fd, &st) < 0 || st.st_nlink == 0)
            close_log(watcher, &watcher->logs[i]);
}

static void take_event(Watcher *watcher, const struct inotify_event *event) {
    Folder *folder = find_folder(watcher, event->wd);

    if (event->mask & IN_Q_OVERFLOW) {
        close_removed_logs(watcher);
        watcher->temporary_watch = -1;
    } else if (event->wd == watcher->temporary_watch) {
        watcher->temporary_watch = -1;
    } else if (folder && event->mask & IN_IGNORED) {
        free(folder->path);
        *folder = watcher->folders[--watcher->folder_count];
    } else if (folder && event->mask & IN_CREATE) {
        open_log(watcher, folder, event->name);
    } else if (folder && event->len > 0) {
        Log *log = find_log(watcher, event->wd, job_of(event->name));
        if (log)
            close_log(watcher, log);
    }
}

static void take_events(Watcher *watcher) {
    _Alignas(struct inotify_event) char events[16 * 1024];
    for (ssize_t size; (size = read(watcher->inotify, events, sizeof events)) > 0;)
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *) at;
            take_event(watcher, event);
            at += sizeof *event + event->len;
        }
}

/* Runs until the command has ended. A signal for the command's whole group does not end it sooner. */
static void watch(Watcher *watcher) {
    struct signalfd_siginfo info;
    sigset_t all;

    (void) sigfillset(&all);
    (void) sigprocmask(SIG_BLOCK, &all, NULL);
    AUTO_CLOSE int signals = signalfd(-1, &all, SFD_NONBLOCK);
    watcher->inotify = inotify_init1(IN_NONBLOCK);
    if (signals < 0 || watcher->inotify < 0 || prctl(PR_SET_PDEATHSIG, SIGTERM) < 0)
        return;

    while (getppid() == watcher->command) {
        struct pollfd from[] = { { .fd = watcher->inotify, .events = POLLIN },
                                 { .fd = signals, .events = POLLIN } };
        if (watcher->temporary_watch < 0 && time_monotonic() >= watcher->scanned_at + SCAN_INTERVAL)
            scan_temporary(watcher);
        const bool scan_due = watcher->temporary_watch < 0;
        (void) poll(from, ARRAY_SIZE(from),
                    scan_due ? time_poll_timeout(watcher->scanned_at + SCAN_INTERVAL) : -1);
        (void) !read(signals, &info, sizeof info);
        take_events(watcher);
    }
    while (watcher->log_count > 0)
        close_log(watcher, &watcher->logs[0]);
}

int verb_workers(const char *directory, char **argv) {
    const char *temporary = getenv("TMPDIR");
    Watcher watcher = {
        .command = getpid(),
        .reports = directory,
        .temporary = temporary ? temporary : "/tmp",
        .temporary_watch = -1,
    };

    /* The command is run even if there can be no watcher. */
    if (fork() != 0)
        return traced_execute(argv);
    /* The watcher must not hold the command's output open, or its reader would never see the end. */
    closefrom(STDIN_FILENO);
    watch(&watcher);
    _exit(EXIT_SUCCESS);
}
