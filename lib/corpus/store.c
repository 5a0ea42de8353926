#include "corpus/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/text.h"
#include "corpus/corpus.h"
#include "state/layout.h"

#define VERSIONS "versions"
#define CURRENT "current"
#define NEXT "current.next"

static char *home_of(const char *root, const char *target) {
    return xasprintf("%s/corpus/%s", root, target);
}

static int make_directories(const CorpusStore *store, const char *root, Error *error) {
    struct stat st;
    int r = directory_make(root, 0777);
    if (r < 0 || stat(root, &st) < 0 || access(root, W_OK) < 0)
        return error_set(error, r ?: negative_errno(), "cannot write in %s: %m", root);
    (void) umask((~st.st_mode & 077) | S_IWOTH);

    if (lstat(store->versions, &st) == 0 && S_ISLNK(st.st_mode))
        return error_set(error, -ELOOP,
                         "%s is a symbolic link, and old versions are removed there; make it a directory",
                         store->versions);
    if (lstat(store->current, &st) == 0 && !S_ISLNK(st.st_mode))
        return error_set(error, -EEXIST, "%s is not a symbolic link; move it away, and publish it from there",
                         store->current);
    r = directory_make(store->versions, 0777);
    return r < 0 ? error_set(error, r, "cannot make %s: %m", store->versions) : 0;
}

/* Locks a file and not the directory, which NFS would lock for this host alone. */
static int take_lock(CorpusStore *store, Error *error) {
    AUTO_FREE char *path = path_join(store->home, ".lock");
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (store->lock < 0 || TEMP_FAILURE_RETRY(flock(store->lock, LOCK_EX)) < 0)
        return error_set(error, negative_errno(), "cannot lock %s: %m", path);
    return 0;
}

/* Removes the entries whose name is prefix and then, unless that is ABSENT, so many more bytes. */
static void remove_stale(const char *directory, const char *prefix, int64_t more) {
    CLEANUP(strv_done) Strv names = { 0 };
    Error ignored;

    (void) corpus_list(directory, &names, &ignored);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(directory, name);
        const char *rest = startswith(name, prefix);
        if (rest && (more == ABSENT || (int64_t) strlen(rest) == more))
            (void) directory_remove(path);
    }
}

static int open_staging(CorpusStore *store, const char *root, const char *target, Error *error) {
    AUTO_FREE char *parent = path_join(root, STAGING);
    AUTO_FREE char *prefix = xasprintf("corpus-%s", target);
    struct stat st;

    /* We hold the lock, so this target's staging directories are stale. The others may be in use. */
    remove_stale(parent, prefix, (int64_t) strlen("-XXXXXX"));
    const int r = directory_make(parent, 0777) ?: staging_open(root, prefix, &store->staging);
    /* If we are killed, another user may have to remove it. */
    if (r < 0 || stat(parent, &st) < 0 || fchmod(store->staging.lock, st.st_mode & (S_ISGID | 0770)) < 0)
        return error_set(error, r ?: negative_errno(), "cannot make a directory in %s: %m", parent);
    return 0;
}

/* The name of the version into which path leads, or NULL. */
static char *version_of(const CorpusStore *store, const char *path) {
    AUTO_FREE char *versions = realpath(store->versions, NULL), *real = realpath(path, NULL);
    const char *below = versions && real ? path_below(real, versions) : NULL;
    return below ? xstrndup(below, strcspn(below, "/")) : NULL;
}

int corpus_store_open(CorpusStore *store, const char *root, const char *target, Error *error) {
    AUTO_FREE char *absolute = path_absolute(root);

    *store = (CorpusStore){ .home = home_of(absolute, target), .lock = -1 };
    store->versions = path_join(store->home, VERSIONS);
    store->current = path_join(store->home, CURRENT);
    const int r = make_directories(store, absolute, error) ?: take_lock(store, error);
    if (r < 0)
        return r;
    remove_stale(store->home, NEXT, ABSENT);
    store->previous = version_of(store, store->current);
    return open_staging(store, absolute, target, error);
}

void corpus_store_done(CorpusStore *store) {
    if (!store->home)
        return;
    staging_done(&store->staging);
    closep(&store->lock);
    free(store->home);
    free(store->versions);
    free(store->current);
    free(store->previous);
    *store = (CorpusStore){ 0 };
}

int corpus_store_scratch(const CorpusStore *store, const char *name, char **ret_path, Error *error) {
    AUTO_FREE char *path = path_join(store->staging.path, name);
    if (mkdir(path, 0777) < 0)
        return error_set(error, negative_errno(), "cannot make %s: %m", path);
    *ret_path = TAKE(path);
    return 0;
}

bool corpus_store_holds(const CorpusStore *store, const char *path) {
    AUTO_FREE char *name = version_of(store, path);
    return name != NULL;
}

static int find_last_generation(const CorpusStore *store, int64_t *ret_generation, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };
    int64_t number;

    const int r = corpus_list(store->versions, &names, error);
    *ret_generation = 0;
    STRV_FOREACH (name, &names)
        if (parse_integer(name, 1, INT64_MAX - 1, &number) == 0)
            *ret_generation = MAX(*ret_generation, number);
    return r;
}

static int sync_directory(const char *path) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 || fsync(fd) < 0 ? negative_errno() : 0;
}

static int move(const char *from, const char *to) {
    return rename(from, to) < 0 ? negative_errno() : 0;
}

static int point_at(const CorpusStore *store, const char *relative) {
    AUTO_FREE char *next = path_join(store->home, NEXT);
    const int r = symlink(relative, next) < 0 ? negative_errno() : move(next, store->current);
    if (r < 0)
        (void) unlink(next);
    return r;
}

int corpus_store_commit(CorpusStore *store, const char *scratch, int64_t *ret_generation, Error *error) {
    int64_t last;
    int r = find_last_generation(store, &last, error);
    if (r < 0)
        return r;
    /* If someone has removed the link, the last version is still kept as the previous one. */
    if (!store->previous)
        store->previous = xasprintf("%" PRId64, last);

    AUTO_FREE char *relative = xasprintf(VERSIONS "/%" PRId64, last + 1);
    AUTO_FREE char *version = path_join(store->home, relative);
    /* One sync of the file system takes a small part of the time of one for each input. */
    r = syncfs(store->staging.lock) < 0 ? negative_errno() : move(scratch, version);
    if (r == -EXDEV)
        return error_set(error, r, "%s and %s are on different file systems; put them on one",
                         store->versions, store->staging.path);
    if (r < 0)
        return error_set(error, r, "cannot make %s: %m", version);

    r = sync_directory(store->versions) ?: point_at(store, relative);
    if (r < 0) {
        (void) move(version, scratch);
        return error_set(error, r, "cannot replace %s: %m", store->current);
    }
    r = sync_directory(store->home);
    if (r < 0)
        return error_set(error, r, "%s is the new version, but may not outlast a power failure: %m",
                         store->current);
    *ret_generation = last + 1;
    return 0;
}

int corpus_store_retire(const CorpusStore *store, int64_t generation, Error *error) {
    AUTO_FREE char *newest = xasprintf("%" PRId64, generation);
    CLEANUP(strv_done) Strv names = { 0 };

    int r = corpus_list(store->versions, &names, error);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(store->versions, name);
        AUTO_FREE char *retired = xasprintf("%s/retired-%s", store->staging.path, name);
        if (streq(name, newest) || streq(name, store->previous))
            continue;
        /* Moved out first, so that a kill leaves no part of a version among the whole ones. */
        const int removed = directory_remove(move(path, retired) == 0 ? retired : path);
        if (removed < 0)
            r = error_set(error, removed, "cannot remove the old version %s: %m", path);
    }
    return r;
}

static int64_t nanoseconds(struct timespec time) {
    return (int64_t) time.tv_sec * 1000000000 + time.tv_nsec;
}

int corpus_store_growth(const char *root, const char *target, const char *queue, CorpusGrowth *ret_growth,
                        Error *error) {
    AUTO_FREE char *home = home_of(root, target), *current = path_join(home, CURRENT);
    CLEANUP(strv_done) Strv published = { 0 }, queued = { 0 };
    struct stat st;

    const int r = corpus_list(current, &published, error) ?: corpus_list(queue, &queued, error);
    if (r < 0)
        return r;
    const int64_t since = published.count > 0 && lstat(current, &st) == 0 ? nanoseconds(st.st_mtim) : 0;
    *ret_growth = (CorpusGrowth){ .published = (int64_t) published.count };
    STRV_FOREACH (name, &queued) {
        AUTO_FREE char *path = path_join(queue, name), *published_copy = path_join(current, name);
        if (lstat(path, &st) < 0 || !S_ISREG(st.st_mode))
            continue;
        ret_growth->queued++;
        ret_growth->added += nanoseconds(st.st_ctim) >= since && access(published_copy, F_OK) < 0;
    }
    return 0;
}
