#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>

#include "base/signals.h"
#include "cli/cli.h"
#include "watches.h"

/* How long to wait before exiting: just long enough for the last file written to count as finished. */
#define GRACE (ARTIFACT_QUIET + 50 * MSEC)
/* The time between scans when inotify cannot be used. */
#define RESCAN_WITHOUT_INOTIFY SECOND

typedef struct Run {
    const Options *options;
    Tracker *tracker;
    Watches watches;
    int signal_fd;
    int64_t scan_at;    /* NEVER once the last scan has been made */
    bool lacks_inotify; /* inotify has failed, so scans must find everything */
} Run;

static void run_done(Run *run) {
    tracker_freep(&run->tracker);
    watches_done(&run->watches);
    closep(&run->signal_fd);
}

static void renew_watches(Run *run) {
    const int r = watches_renew(&run->watches, run->tracker);
    if (r < 0 && !run->lacks_inotify)
        log_warning("cannot use inotify (%s), so scanning every second; raise fs.inotify.%s", strerror(-r),
                    r == -EMFILE ? "max_user_instances" : "max_user_watches");
    run->lacks_inotify = r < 0;
    run->scan_at =
        time_monotonic() + MIN(run->options->rescan, run->lacks_inotify ? RESCAN_WITHOUT_INOTIFY : NEVER);
}

/* Returns whether each directory could be read, or may yet appear. */
static bool scan_first(Run *run) {
    bool ok = true;
    if (!run->options->once)
        renew_watches(run);
    for (size_t i = 0; i < run->tracker->count; i++) {
        Directory *directory = &run->tracker->directories[i];
        const int r =
            tracker_scan(run->tracker, directory, run->options->new_only ? SCAN_BASELINE : SCAN_ALL);
        if (r == -ENOENT && !run->options->once)
            log_info("waiting for %s to appear", directory->path);
        else if (r < 0)
            ok = cli_fail(false, "cannot read the directory %s: %s", directory->path, strerror(-r));
    }
    return ok;
}

static void scan_again(Run *run, WatchChange change) {
    renew_watches(run);
    for (size_t i = 0; i < run->tracker->count; i++) {
        Directory *directory = &run->tracker->directories[i];
        const int before = directory->error;
        const int r =
            tracker_scan(run->tracker, directory, change == WATCH_EVENTS_LOST ? SCAN_ALL : SCAN_CHANGES);
        if (r < 0 && r != -ENOENT && r != before)
            log_warning("cannot read the directory %s: %s", directory->path, strerror(-r));
    }
}

/* From here on, only the files that are known get finished. */
static void stop_scanning(Run *run) {
    run->scan_at = NEVER;
    run->tracker->wait_until = MIN(run->tracker->wait_until, time_monotonic() + GRACE);
}

static void read_changes(Run *run, bool stop) {
    if (run->scan_at != NEVER) {
        const WatchChange change = watches_read(&run->watches, run->tracker);
        if (stop || change != WATCH_UNCHANGED || time_monotonic() >= run->scan_at)
            scan_again(run, change);
    }
    if (stop) {
        stop_scanning(run);
        run->tracker->read_until = MIN(run->tracker->read_until, time_monotonic() + GRACE);
    }
}

/* Returns 0 once nothing more is due, or a negative errno if stdout has failed. */
static int run_loop(Run *run) {
    for (int64_t due; (due = MIN(tracker_due(run->tracker), run->scan_at)) != NEVER;) {
        struct pollfd fds[] = {
            { .fd = STDOUT_FILENO }, /* asks for nothing, and so hears only that the reader has gone */
            { .fd = run->signal_fd, .events = POLLIN },
            { .fd = run->scan_at == NEVER ? -1 : run->watches.fd, .events = POLLIN },
        };
        (void) poll(fds, ARRAY_SIZE(fds), time_poll_timeout(due));
        if (fds[0].revents != 0)
            return -EPIPE;
        read_changes(run, fds[1].revents != 0 && signals_take_stop(run->signal_fd));

        const int r = tracker_step(run->tracker, stdout);
        if (r < 0)
            return r;
    }
    return 0;
}

int crashwatch_run(const Options *options) {
    /* If stdout is closed, the next descriptor that we open would take its place. */
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
        return cli_fail(EXIT_FAILURE, "cannot write the output: %m");

    CLEANUP(run_done) Run run = {
        .options = options,
        .tracker = tracker_new(&options->directories),
        .watches = { .fd = -1 },
        .signal_fd = signals_open(false),
    };
    if (run.signal_fd < 0)
        return cli_fail(EXIT_FAILURE, "cannot receive signals: %s", strerror(-run.signal_fd));

    const bool scanned = scan_first(&run);
    if (options->once)
        stop_scanning(&run);
    else if (!scanned)
        return EXIT_FAILURE;

    const int r = run_loop(&run);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "cannot write the output: %s", strerror(-r));
    return options->once && (!scanned || run.tracker->unreadable) ? EXIT_FAILURE : EXIT_SUCCESS;
}
