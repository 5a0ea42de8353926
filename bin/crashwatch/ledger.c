#include "ledger.h"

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
typedef struct Job {
    FileQueue *queue;
    Writer writer;
    Examination examination;
    int64_t delay;
    int64_t due;
} Job;

struct File {
    char *name;
    Directory *directory;
    Job *job;
    TAILQ_ENTRY(File) link;
    Stamp stamp;
    char sha256[SHA256_HEX_SIZE + 1]; /* the content that needs no further report, or "" */
    bool is_baseline;                 /* nor does the version that stamp describes */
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
    if (file->job)
        TAILQ_REMOVE(file->job->queue, file, link);
    else
        file->job = xcalloc(1, sizeof *file->job);
    file->job->queue = queue;
    TAILQ_INSERT_TAIL(queue, file, link);
}

static void file_dequeue(File *file) {
    if (file->job)
        TAILQ_REMOVE(file->job->queue, file, link);
    free(TAKE(file->job));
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

static void file_start_over(Ledger *ledger, File *file, Writer writer) {
    file_enqueue(file, &ledger->ready);
    *file->job = (Job){ .queue = &ledger->ready, .writer = writer, .delay = RETRY_FIRST };
}

Ledger *ledger_new(const Strv *paths) {
    Ledger *ledger = xcalloc(1, sizeof *ledger);
    ledger->directories = xcalloc(paths->count, sizeof *ledger->directories);
    STRV_FOREACH (path, paths)
        ledger->directories[ledger->count++].path = path_absolute(path);
    TAILQ_INIT(&ledger->ready);
    TAILQ_INIT(&ledger->waiting);
    ledger->retry_at = ledger->wait_until = ledger->read_until = NEVER;
    return ledger;
}

Ledger *ledger_free(Ledger *ledger) {
    if (!ledger)
        return NULL;
    for (size_t i = 0; i < ledger->count; i++) {
        tdestroy(ledger->directories[i].files, file_free);
        free(ledger->directories[i].path);
    }
    free(ledger->directories);
    free(ledger);
    return NULL;
}

/* Compares a file with what is known of it. Returns it, or NULL if it can be no artifact. */
static File *check_file(Ledger *ledger, Directory *directory, const char *name, Scan scan) {
    if (!artifact_name_is_candidate(name))
        return NULL;
    AUTO_FREE char *path = path_join(directory->path, name);
    struct stat st = { 0 };
    /* Any other failure will come again in the examination, and be reported there. */
    if (lstat(path, &st) == 0 ? !S_ISREG(st.st_mode) : errno == ENOENT)
        return NULL;

    File *file = file_find(directory, name) ?: file_add(directory, name);
    const bool is_settled = st.st_ino != 0 && stamp_equal(file->stamp, stamp_of(&st)) && !file->is_unreadable;
    if (scan == SCAN_ALL || (!file->job && !is_settled))
        file_start_over(ledger, file, WRITER_UNKNOWN);
    if (scan == SCAN_BASELINE) {
        file->stamp = stamp_of(&st);
        file->is_baseline = true;
    }
    return file;
}

static int list_directory(Ledger *ledger, Directory *directory, Scan scan) {
    struct stat st;
    CLEANUP(closedirp) DIR *dir = opendir(directory->path);
    if (!dir || fstat(dirfd(dir), &st) < 0)
        return negative_errno();
    if (scan == SCAN_CHANGES && (st.st_dev != directory->device || st.st_ino != directory->inode))
        scan = SCAN_ALL;
    directory->device = st.st_dev;
    directory->inode = st.st_ino;

    for (const Directory *other = ledger->directories; other < directory; other++)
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
        File *file = check_file(ledger, directory, name, scan);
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

int ledger_scan(Ledger *ledger, Directory *directory, Scan scan) {
    directory->is_alias = false;
    directory->error = list_directory(ledger, directory, scan);

    /* A directory that we cannot read for now may well have its files still. */
    if (directory->error == 0 || directory->error == -ENOENT || directory->error == -ENOTDIR) {
        CLEANUP(strv_done) Strv gone = { 0 };
        twalk_r(directory->files, collect_unlisted, &gone);
        STRV_FOREACH (name, &gone)
            ledger_removed(directory, name);
    }
    return directory->error;
}

void ledger_written(Ledger *ledger, Directory *directory, const char *name, Writer writer) {
    if (!directory->is_alias && artifact_name_is_candidate(name))
        file_start_over(ledger, file_find(directory, name) ?: file_add(directory, name), writer);
}

void ledger_touched(Ledger *ledger, Directory *directory, const char *name) {
    if (!directory->is_alias)
        (void) check_file(ledger, directory, name, SCAN_CHANGES);
}

void ledger_removed(Directory *directory, const char *name) {
    File *file = file_find(directory, name);
    if (file)
        file_forget(file);
}

int64_t ledger_due(const Ledger *ledger) {
    if (!TAILQ_EMPTY(&ledger->ready))
        return 0;
    return TAILQ_EMPTY(&ledger->waiting) ? NEVER : MIN(ledger->retry_at, ledger->wait_until);
}

static void retry_later(Ledger *ledger, File *file, int64_t now) {
    file_enqueue(file, &ledger->waiting);
    file->job->due = now + file->job->delay;
    file->job->delay = MIN(2 * file->job->delay, RETRY_MAX);
    ledger->retry_at = MIN(ledger->retry_at, file->job->due);
}

static void wake_due_files(Ledger *ledger, int64_t now) {
    ledger->retry_at = NEVER;
    for (File *file = TAILQ_FIRST(&ledger->waiting), *next; file; file = next) {
        next = TAILQ_NEXT(file, link);
        if (now >= MIN(file->job->due, ledger->wait_until))
            file_enqueue(file, &ledger->ready);
        else
            ledger->retry_at = MIN(ledger->retry_at, file->job->due);
    }
}

/* The directory is opened anew each time: holding it would hide its removal and pin its mount. */
static int examine(File *file, Artifact *ret_artifact) {
    const char *dir = file->directory->path;
    AUTO_CLOSE int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : negative_errno();
    return artifact_examine_step(&file->job->examination, fd, dir, file->name, file->job->writer,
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

static int settle(File *file, const Artifact *artifact, FILE *out) {
    const Stamp stamp = file->job->examination.stamp;
    const bool is_known =
        streq(file->sha256, artifact->sha256) || (file->is_baseline && stamp_equal(file->stamp, stamp));
    file->stamp = stamp;
    memcpy(file->sha256, artifact->sha256, sizeof file->sha256);
    file->is_baseline = file->is_unreadable = false;
    file_dequeue(file);
    return is_known ? 0 : write_event(file, artifact, out);
}

int ledger_step(Ledger *ledger, FILE *out) {
    const int64_t now = time_monotonic();
    if (now >= MIN(ledger->retry_at, ledger->wait_until))
        wake_due_files(ledger, now);
    File *file = TAILQ_FIRST(&ledger->ready);
    if (!file)
        return 0;

    Artifact artifact;
    const int r = examine(file, &artifact);
    if (r > 0)
        return settle(file, &artifact, out);

    if (r == 0)
        file_forget(file);
    else if (r == -EINPROGRESS && now < ledger->read_until)
        file_enqueue(file, &ledger->ready);
    else if (r == -EAGAIN && now < ledger->wait_until)
        retry_later(ledger, file, now);
    else if (r == -EINPROGRESS || r == -EAGAIN) {
        log_warning("leaving out %s/%s: %s", file->directory->path, file->name,
                    r == -EAGAIN ? "it is still being written" : "no time is left to read it all");
        file_dequeue(file);
    } else {
        if (!file->is_unreadable)
            log_warning("cannot read %s/%s: %s", file->directory->path, file->name, strerror(-r));
        ledger->unreadable = file->is_unreadable = true;
        file_dequeue(file);
    }
    return 0;
}
