#include "tracker.h"

#include <fcntl.h>
#include <search.h>

#include "artifact/name.h"
#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"

/* The first retry comes soon, because the kernel announces a close just before it completes it. */
#define RETRY_FIRST MSEC
#define RETRY_MAX (500 * MSEC)

/* What a file needs only while it is in a queue. */
typedef struct Pending {
    FileQueue *queue;
    Writer writer;
    Examination examination;
    int64_t delay;
    int64_t due;
} Pending;

struct File {
    char *name;
    Directory *directory;
    Pending *pending;
    TAILQ_ENTRY(File) link;
    FileStamp stamp;
    char sha256[SHA256_HEX_SIZE + 1]; /* the content that needs no further report, or "" */
    bool is_baseline;                 /* the version that stamp describes needs no report either */
    bool is_unreadable;
    bool is_listed; /* by the scan that is under way */
};

static int file_compare(const void *a, const void *b) {
    return strcmp(((const File *) a)->name, ((const File *) b)->name);
}

static File *file_find(const Directory *directory, const char *name) {
    File *const *node = tfind(&(File){ .name = (char *) name }, &directory->files, file_compare);
    return node ? *node : NULL;
}

static File *file_add(Directory *directory, const char *name) {
    File *file = xcalloc(1, sizeof *file);
    file->name = xstrdup(name);
    file->directory = directory;
    (void) must_have(tsearch(file, &directory->files, file_compare));
    return file;
}

/* Puts the file at the end of a queue, out of any that it was in. */
static void file_enqueue(File *file, FileQueue *queue) {
    if (file->pending)
        TAILQ_REMOVE(file->pending->queue, file, link);
    else
        file->pending = xcalloc(1, sizeof *file->pending);
    file->pending->queue = queue;
    TAILQ_INSERT_TAIL(queue, file, link);
}

static void file_dequeue(File *file) {
    if (file->pending)
        TAILQ_REMOVE(file->pending->queue, file, link);
    free(TAKE(file->pending));
}

static void file_free(void *p) {
    File *file = p;
    file_dequeue(file);
    free(file->name);
    free(file);
}

static void file_forget(File *file) {
    (void) tdelete(file, &file->directory->files, file_compare);
    file_free(file);
}

static void file_start_over(Tracker *tracker, File *file, Writer writer) {
    file_enqueue(file, &tracker->ready);
    *file->pending = (Pending){ .queue = &tracker->ready, .writer = writer, .delay = RETRY_FIRST };
}

Tracker *tracker_new(const Strv *paths) {
    Tracker *tracker = xcalloc(1, sizeof *tracker);
    tracker->directories = xcalloc(paths->count, sizeof *tracker->directories);
    STRV_FOREACH (path, paths)
        tracker->directories[tracker->count++].path = path_absolute(path);
    TAILQ_INIT(&tracker->ready);
    TAILQ_INIT(&tracker->waiting);
    tracker->retry_at = tracker->wait_until = tracker->read_until = NEVER;
    return tracker;
}

Tracker *tracker_free(Tracker *tracker) {
    if (!tracker)
        return NULL;
    for (size_t i = 0; i < tracker->count; i++) {
        tdestroy(tracker->directories[i].files, file_free);
        free(tracker->directories[i].path);
    }
    free(tracker->directories);
    free(tracker);
    return NULL;
}

/* Compares a file with what is known of it. Returns it, or NULL if it can be no artifact. */
static File *check_file(Tracker *tracker, Directory *directory, const char *name, ScanMode scan) {
    if (!artifact_name_is_candidate(name))
        return NULL;
    AUTO_FREE char *path = path_join(directory->path, name);
    struct stat st = { 0 };
    /* Any other failure will come again in the examination, and be reported there. */
    if (lstat(path, &st) == 0 ? !S_ISREG(st.st_mode) : errno == ENOENT)
        return NULL;

    File *file = file_find(directory, name) ?: file_add(directory, name);
    const bool is_settled =
        st.st_ino != 0 && file_stamp_equal(file->stamp, file_stamp_of(&st)) && !file->is_unreadable;
    if (scan == SCAN_ALL || (!file->pending && !is_settled))
        file_start_over(tracker, file, WRITER_UNKNOWN);
    if (scan == SCAN_BASELINE) {
        file->stamp = file_stamp_of(&st);
        file->is_baseline = true;
    }
    return file;
}

static int list_directory(Tracker *tracker, Directory *directory, ScanMode scan) {
    struct stat st;
    CLEANUP(closedirp) DIR *dir = opendir(directory->path);
    if (!dir || fstat(dirfd(dir), &st) < 0)
        return negative_errno();
    if (scan == SCAN_CHANGES && (st.st_dev != directory->device || st.st_ino != directory->inode))
        scan = SCAN_ALL;
    directory->device = st.st_dev;
    directory->inode = st.st_ino;

    for (const Directory *other = tracker->directories; other < directory; other++)
        if (other->error == 0 && other->device == st.st_dev && other->inode == st.st_ino) {
            directory->is_alias = true;
            return 0;
        }

    CLEANUP(strv_done) Strv names = { 0 };
    for (const struct dirent *entry; errno = 0, entry = readdir(dir);)
        strv_add(&names, entry->d_name);
    if (errno != 0)
        return negative_errno();
    strv_sort(&names);
    STRV_FOREACH (name, &names) {
        File *file = check_file(tracker, directory, name, scan);
        if (file)
            file->is_listed = true;
    }
    return 0;
}

static void collect_unlisted(const void *node, VISIT visit, void *names) {
    File *file = *(File *const *) node;
    if (visit != postorder && visit != leaf)
        return;
    if (!file->is_listed)
        strv_add(names, file->name);
    file->is_listed = false;
}

int tracker_scan(Tracker *tracker, Directory *directory, ScanMode scan) {
    directory->is_alias = false;
    directory->error = list_directory(tracker, directory, scan);

    /* A directory that we cannot read for now may well have its files still. */
    if (directory->error == 0 || directory->error == -ENOENT || directory->error == -ENOTDIR) {
        CLEANUP(strv_done) Strv gone = { 0 };
        twalk_r(directory->files, collect_unlisted, &gone);
        STRV_FOREACH (name, &gone)
            tracker_removed(directory, name);
    }
    return directory->error;
}

void tracker_written(Tracker *tracker, Directory *directory, const char *name, Writer writer) {
    if (!directory->is_alias && artifact_name_is_candidate(name))
        file_start_over(tracker, file_find(directory, name) ?: file_add(directory, name), writer);
}

void tracker_touched(Tracker *tracker, Directory *directory, const char *name) {
    if (!directory->is_alias)
        (void) check_file(tracker, directory, name, SCAN_CHANGES);
}

void tracker_removed(Directory *directory, const char *name) {
    File *file = file_find(directory, name);
    if (file)
        file_forget(file);
}

int64_t tracker_due(const Tracker *tracker) {
    if (!TAILQ_EMPTY(&tracker->ready))
        return 0;
    return TAILQ_EMPTY(&tracker->waiting) ? NEVER : MIN(tracker->retry_at, tracker->wait_until);
}

static void retry_later(Tracker *tracker, File *file, int64_t now) {
    file_enqueue(file, &tracker->waiting);
    file->pending->due = now + file->pending->delay;
    file->pending->delay = MIN(2 * file->pending->delay, RETRY_MAX);
    tracker->retry_at = MIN(tracker->retry_at, file->pending->due);
}

static void wake_due_files(Tracker *tracker, int64_t now) {
    tracker->retry_at = NEVER;
    for (File *file = TAILQ_FIRST(&tracker->waiting), *next; file; file = next) {
        next = TAILQ_NEXT(file, link);
        if (now >= MIN(file->pending->due, tracker->wait_until))
            file_enqueue(file, &tracker->ready);
        else
            tracker->retry_at = MIN(tracker->retry_at, file->pending->due);
    }
}

/* The directory is opened anew each time: holding it would hide its removal and pin its mount. */
static int examine(File *file, Artifact *ret_artifact) {
    const char *dir = file->directory->path;
    AUTO_CLOSE int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : negative_errno();
    return artifact_examine_step(&file->pending->examination, fd, dir, file->name, file->pending->writer,
                                 ret_artifact);
}

static int write_event(const File *file, const Artifact *artifact, FILE *out) {
    AUTO_FREE char *path = path_join(file->directory->path, file->name);
    AUTO_JSON json_t *event = event_new("artifact", time_now(), NULL);
    json_put_path(event, path);
    json_put_text(event, "kind", kind_name(artifact->kind));
    json_put_count(event, "size", artifact->size);
    json_put_text(event, "sha256", artifact->sha256);
    json_print(event, out);
    return fflush(out) != 0 || ferror(out) ? negative_errno() : 0;
}

static int finish_file(File *file, const Artifact *artifact, FILE *out) {
    const FileStamp stamp = file->pending->examination.stamp;
    const bool is_known =
        streq(file->sha256, artifact->sha256) || (file->is_baseline && file_stamp_equal(file->stamp, stamp));
    file->stamp = stamp;
    memcpy(file->sha256, artifact->sha256, sizeof file->sha256);
    file->is_baseline = file->is_unreadable = false;
    file_dequeue(file);
    return is_known ? 0 : write_event(file, artifact, out);
}

int tracker_step(Tracker *tracker, FILE *out) {
    const int64_t now = time_monotonic();
    if (now >= MIN(tracker->retry_at, tracker->wait_until))
        wake_due_files(tracker, now);
    File *file = TAILQ_FIRST(&tracker->ready);
    if (!file)
        return 0;

    Artifact artifact;
    const int r = examine(file, &artifact);
    if (r > 0)
        return finish_file(file, &artifact, out);

    if (r == 0)
        file_forget(file);
    else if (r == -EINPROGRESS && now < tracker->read_until)
        file_enqueue(file, &tracker->ready);
    else if (r == -EAGAIN && now < tracker->wait_until)
        retry_later(tracker, file, now);
    else if (r == -EINPROGRESS || r == -EAGAIN) {
        log_warning("leaving out %s/%s: %s", file->directory->path, file->name,
                    r == -EAGAIN ? "it is still being written" : "no time is left to read it all");
        file_dequeue(file);
    } else {
        if (!file->is_unreadable)
            log_warning("cannot read %s/%s: %s", file->directory->path, file->name, strerror(-r));
        tracker->unreadable = file->is_unreadable = true;
        file_dequeue(file);
    }
    return 0;
}
