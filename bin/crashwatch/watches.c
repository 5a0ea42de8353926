#include "watches.h"

#include <sys/inotify.h>
#include <sys/ioctl.h>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

enum {
    ON_SELF = IN_MOVE_SELF | IN_DELETE_SELF,
    ON_NAMES = ON_SELF | IN_CREATE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE,
    /* Without IN_EXCL_UNLINK, the writer of a deleted file would pass for that of its successor. */
    ON_FILES = ON_NAMES | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_EXCL_UNLINK,
};

/* The kernel has one watch for each inode, which several paths may share; hence IN_MASK_ADD. */
static int watch_add(Watches *watches, Directory *directory, const char *path, const char *child,
                     uint32_t mask) {
    const int descriptor = inotify_add_watch(watches->fd, path, mask | IN_MASK_ADD | IN_ONLYDIR);
    if (descriptor < 0)
        return negative_errno();
    watches->items = xreallocarray(watches->items, watches->count + 1, sizeof *watches->items);
    watches->items[watches->count++] = (Watch){ descriptor, directory, xstrdup(child) };
    return 0;
}

/* Watches each ancestor, from the root down, so that a change in the part already watched raises an event.
 * Most ancestors are watched only for being moved or deleted, which keeps a busy /tmp from waking us. An
 * ancestor's entries are watched too if the next name on the path is missing or a symbolic link. So are the
 * parent's, since IN_DELETE_SELF does not come while any process is using the directory. */
static int watch_path(Watches *watches, Directory *directory) {
    AUTO_FREE char *names = xstrdup(directory->path), *parent = xstrdup("/");
    char *rest = NULL;

    for (const char *name = strtok_r(names, "/", &rest), *next; name; name = next) {
        next = strtok_r(NULL, "/", &rest);
        char *path = path_join(parent, name);
        if (!next || watch_add(watches, directory, path, next, ON_SELF | IN_DONT_FOLLOW) < 0) {
            (void) watch_add(watches, directory, parent, name, ON_NAMES);
            if (next)
                (void) watch_add(watches, directory, path, next, ON_SELF);
        }
        str_replace(&parent, path);
    }
    return watch_add(watches, directory, directory->path, NULL, ON_FILES);
}

static bool watches_hold(const Watches *watches, int descriptor, bool for_files) {
    for (size_t i = 0; i < watches->count; i++)
        if (watches->items[i].descriptor == descriptor && !(for_files && watches->items[i].child))
            return true;
    return false;
}

static void free_items(Watches *watches) {
    for (size_t i = 0; i < watches->count; i++)
        free(watches->items[i].child);
    free(watches->items);
}

int watches_renew(Watches *watches, const Tracker *tracker) {
    if (watches->fd < 0 && (watches->fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) < 0)
        return negative_errno();
    CLEANUP(free_items) Watches old = *watches;
    *watches = (Watches){ .fd = old.fd };

    /* The ancestors' watches are made anew, since a mask only grows. Those of the directories themselves
     * stay, so that no event is missed. */
    for (size_t i = 0; i < old.count; i++)
        if (!watches_hold(&old, old.items[i].descriptor, true))
            (void) inotify_rm_watch(old.fd, old.items[i].descriptor);

    int result = 0;
    for (size_t i = 0; i < tracker->count; i++) {
        const int r = watch_path(watches, &tracker->directories[i]);
        if (r == -ENOSPC || r == -ENOMEM)
            result = r;
    }

    for (size_t i = 0; i < old.count; i++)
        if (!old.items[i].child && !watches_hold(watches, old.items[i].descriptor, false))
            (void) inotify_rm_watch(old.fd, old.items[i].descriptor);
    return result;
}

static void pass_on(const struct inotify_event *event, Tracker *tracker, Directory *directory) {
    if (event->mask & (IN_DELETE | IN_MOVED_FROM))
        tracker_removed(directory, event->name);
    else if (event->mask & (IN_CLOSE_WRITE | IN_MOVED_TO))
        tracker_written(tracker, directory, event->name, WRITER_DONE);
    else if (event->mask & IN_MODIFY)
        tracker_written(tracker, directory, event->name, WRITER_ACTIVE);
    else if (event->mask & IN_CREATE) /* all that we hear of a hard link */
        tracker_written(tracker, directory, event->name, WRITER_UNKNOWN);
    else
        tracker_touched(tracker, directory, event->name);
}

static WatchChange dispatch(const Watches *watches, const struct inotify_event *event, Tracker *tracker) {
    WatchChange change = event->mask & IN_Q_OVERFLOW ? WATCH_EVENTS_LOST : WATCH_UNCHANGED;
    for (size_t i = 0; i < watches->count; i++) {
        const Watch *watch = &watches->items[i];
        if (watch->descriptor != event->wd)
            continue;
        if (event->len == 0 || (watch->child && streq(watch->child, event->name)))
            change = WATCH_PATH_MOVED;
        else if (!watch->child)
            pass_on(event, tracker, watch->directory);
    }
    return change;
}

WatchChange watches_read(const Watches *watches, Tracker *tracker) {
    WatchChange change = WATCH_UNCHANGED;
    int queued = 0;
    /* No more than is there now, so that a flood cannot keep us here. */
    if (watches->fd < 0 || ioctl(watches->fd, FIONREAD, &queued) < 0)
        return change;

    while (queued > 0) {
        _Alignas(struct inotify_event) char buffer[4096];
        const ssize_t size = read(watches->fd, buffer, sizeof buffer);
        if (size <= 0)
            return WATCH_EVENTS_LOST;
        queued -= (int) size;
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *) at;
            const WatchChange more = dispatch(watches, event, tracker);
            change = MAX(change, more);
            at += sizeof *event + event->len;
        }
    }
    return change;
}

void watches_done(Watches *watches) {
    free_items(watches);
    closep(&watches->fd);
}
