#include "runner/harvest.h"

#include <fcntl.h>

#include "artifact/artifact.h"
#include "artifact/name.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "corpus/corpus.h"
#include "state/layout.h"

/* The note is a list of strings, each ended by a NUL. */
enum {
    NOTE_CORPUS,
    NOTE_WATCHED, /* "" for none */
    NOTE_NAMES,   /* the rest: the files that the watched directory held before the start */
};

typedef struct Harvest {
    const char *directory;
    bool abandoned;
    Strv note;
    Error *error;
} Harvest;

/* The target can write wherever we look, and could leave a link to what it may not read itself. */
static DIR *open_below(int dir_fd, const char *name) {
    AUTO_CLOSE int fd = openat(dir_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *dir = fd < 0 ? NULL : fdopendir(fd);
    if (dir)
        (void) take_fd(&fd);
    return dir;
}

static bool read_input(DIR *dir, const char *name, Buffer *contents) {
    return artifact_read(dirfd(dir), name, contents) == 0;
}

static DIR *next_worker(DIR *work) {
    DIR *worker = NULL;
    for (const struct dirent *entry; work && !worker && (entry = readdir(work));)
        worker = entry->d_name[0] == '.' ? NULL : open_below(dirfd(work), entry->d_name);
    return worker;
}

static int save_finding(const char *directory, Kind kind, const Buffer *contents, Error *error) {
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(buffer_text(contents), contents->size, sha1);
    AUTO_FREE char *path =
        xasprintf("%s/" CAMPAIGN_ARTIFACTS "/%s%s", directory, artifact_name_prefix(kind), sha1);
    const int r = file_replace(path, contents->data, contents->size, 0644) ?: file_sync(path);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

static int move_finding(const Harvest *harvest, DIR *dir, const char *folder, const char *name) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    Artifact artifact;

    if (artifact_examine(dirfd(dir), folder, name, harvest->abandoned, &artifact) <= 0 ||
        !read_input(dir, name, &contents))
        return 0;
    const int r = save_finding(harvest->directory, artifact.kind, &contents, harvest->error);
    if (r == 0)
        (void) unlinkat(dirfd(dir), name, 0);
    return r;
}

static int move_findings(const Harvest *harvest, DIR *dir, const char *folder, const Strv *spared) {
    int r = 0;
    for (const struct dirent *entry; r == 0 && (entry = readdir(dir));)
        if (!strv_contains(spared, entry->d_name))
            r = move_finding(harvest, dir, folder, entry->d_name);
    return r;
}

static int add_queue(const char *path, DIR *queue, Error *error) {
    Corpus corpus;
    int r = corpus_open(path, NULL, &corpus, error);
    if (r < 0)
        return r;
    for (const struct dirent *entry; r >= 0 && (entry = readdir(queue));) {
        CLEANUP(buffer_done) Buffer contents = { 0 };
        /* The others came from the corpus, or from another worker. */
        if (!strstr(entry->d_name, ",orig:") && !strstr(entry->d_name, ",sync:") &&
            read_input(queue, entry->d_name, &contents))
            r = corpus_add(&corpus, buffer_text(&contents), contents.size, error);
    }
    corpus_close(&corpus);
    return MIN(r, 0);
}

/* A resumed AFL++ renames crashes and hangs to crashes.DATE and hangs.DATE, and for a moment its queue
 * to _resume. */
static int harvest_worker(const Harvest *harvest, DIR *worker) {
    int r = 0;
    for (const struct dirent *entry; r == 0 && (entry = readdir(worker));) {
        const char *name = entry->d_name;
        const bool has_findings = startswith(name, "crashes") || startswith(name, "hangs");
        const bool is_queue = harvest->abandoned && (streq(name, "queue") || streq(name, "_resume"));
        CLEANUP(closedirp) DIR *dir = has_findings || is_queue ? open_below(dirfd(worker), name) : NULL;
        if (dir)
            r = is_queue ? add_queue(harvest->note.items[NOTE_CORPUS], dir, harvest->error)
                         : move_findings(harvest, dir, name, &(Strv){ 0 });
    }
    return r;
}

static int harvest_all(const Harvest *harvest) {
    AUTO_FREE char *path = path_join(harvest->directory, CAMPAIGN_WORK);
    const Strv spared = { harvest->note.items + NOTE_NAMES, harvest->note.count - NOTE_NAMES };
    CLEANUP(closedirp) DIR *watched = opendir(harvest->note.items[NOTE_WATCHED]), *work = opendir(path);

    int r = watched ? move_findings(harvest, watched, harvest->note.items[NOTE_WATCHED], &spared) : 0;
    for (DIR *worker; r == 0 && (worker = next_worker(work)); (void) closedir(worker))
        r = harvest_worker(harvest, worker);
    return r;
}

static int harvest_run(const char *directory, bool abandoned, Error *error) {
    AUTO_FREE char *path = path_join(directory, CAMPAIGN_HARVEST);
    CLEANUP(buffer_done) Buffer note = { 0 };
    Harvest harvest = { .directory = directory, .abandoned = abandoned, .error = error };

    if (file_read(path, ARTIFACT_SIZE_MAX, &note) < 0)
        return 0;
    for (size_t at = 0; at < note.size; at += strlen(note.data + at) + 1)
        strv_add(&harvest.note, note.data + at);
    const int r = harvest.note.count >= NOTE_NAMES ? harvest_all(&harvest) : 0;
    strv_done(&harvest.note);
    if (r == 0 && abandoned)
        (void) unlink(path);
    return r;
}

int harvest_findings(const char *directory, Error *error) {
    return harvest_run(directory, false, error);
}

int harvest_finish(const char *directory, Error *error) {
    return harvest_run(directory, true, error);
}

int harvest_queues(const char *directory, const char *corpus, Error *error) {
    AUTO_FREE char *path = path_join(directory, CAMPAIGN_WORK);
    CLEANUP(closedirp) DIR *work = opendir(path);
    int r = 0;

    for (DIR *next; r == 0 && (next = next_worker(work));) {
        CLEANUP(closedirp) DIR *worker = next, *queue = open_below(dirfd(worker), "queue");
        r = queue ? add_queue(corpus, queue, error) : 0;
    }
    return r;
}

int harvest_skipped(const char *directory, const char *name, Kind kind, Error *error) {
    AUTO_FREE char *path = path_join(directory, CAMPAIGN_WORK);
    CLEANUP(closedirp) DIR *work = strchr(name, '/') ? NULL : opendir(path);

    for (DIR *next; (next = next_worker(work));) {
        CLEANUP(closedirp) DIR *worker = next, *queue = open_below(dirfd(worker), "queue");
        CLEANUP(buffer_done) Buffer contents = { 0 };
        if (queue && read_input(queue, name, &contents))
            return save_finding(directory, kind, &contents, error);
    }
    return 0;
}

/* AFL++ rewrites its figures in place, and will not start on what a kill, a full disk or a power failure
 * leaves of them. Without the file it starts from the corpus, which has its queue by now. */
static void remove_figures(const char *directory, bool even_whole) {
    AUTO_FREE char *path = path_join(directory, CAMPAIGN_WORK);
    CLEANUP(closedirp) DIR *work = opendir(path);

    for (DIR *worker; (worker = next_worker(work)); (void) closedir(worker)) {
        CLEANUP(buffer_done) Buffer figures = { 0 };
        if (read_input(worker, "fuzzer_stats", &figures) &&
            (even_whole || !strstr(buffer_text(&figures), "\nexecs_done ")))
            (void) unlinkat(dirfd(worker), "fuzzer_stats", 0);
    }
}

void harvest_start_afresh(const char *directory) {
    remove_figures(directory, true);
}

static void note_add(Buffer *note, const char *text) {
    buffer_append(note, text, strlen(text) + 1);
}

int harvest_begin(const Run *run, Error *error) {
    AUTO_FREE char *path = path_join(run->directory, CAMPAIGN_HARVEST);
    const char *watched = run->target->artifacts;
    CLEANUP(buffer_done) Buffer note = { 0 };

    /* First move what an earlier attempt has left, or it would be noted as the project's own. */
    int r = harvest_finish(run->directory, error);
    if (r < 0 || (!watched && !run->setup.has_work))
        return r;
    remove_figures(run->directory, false);

    CLEANUP(closedirp) DIR *dir = watched ? opendir(watched) : NULL;
    note_add(&note, run->setup.corpus);
    note_add(&note, watched ?: "");
    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        note_add(&note, entry->d_name);
    r = file_replace(path, note.data, note.size, 0660) ?: file_sync(path);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}
