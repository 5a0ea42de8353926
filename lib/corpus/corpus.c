#include "corpus/corpus.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "corpus/inputs.h"
#include "digest/digest.h"

static int open_directory(const char *path) {
    const int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? negative_errno() : fd;
}

int corpus_open(const char *path, const char *except, Corpus *ret_corpus, Error *error) {
    AUTO_CLOSE int except_fd = except ? open_directory(except) : -ENOENT;
    if (except_fd < 0 && except_fd != -ENOENT)
        return error_set(error, except_fd, "cannot open the directory %s: %m", except);

    const int r = directory_make(path, 0777);
    const int fd = r < 0 ? r : open_directory(path);
    if (fd < 0)
        return error_set(error, fd, "cannot use %s as the corpus: %m", path);

    *ret_corpus = (Corpus){ .path = path, .fd = fd, .except_fd = except_fd < 0 ? -1 : take_fd(&except_fd) };
    return 0;
}

/* Writes a file that has no name until it is whole, so that not even a kill leaves anything behind. */
static int write_unnamed(const Corpus *corpus, const char *name, const void *data, size_t size) {
    AUTO_CLOSE int fd = openat(corpus->fd, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    const int r = fd < 0 ? negative_errno() : fd_write_all(fd, data, size);
    if (r < 0)
        return r;
    AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, self, corpus->fd, name, AT_SYMLINK_FOLLOW) < 0 ? negative_errno() : 0;
}

static int write_and_move(int from_fd, int to_fd, const char *name, const void *data, size_t size) {
    AUTO_CLOSE int fd = openat(from_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const int r = fd < 0 ? negative_errno() : fd_write_all(fd, data, size);
    if (r < 0)
        return r;
    return close(take_fd(&fd)) < 0 || renameat(from_fd, name, to_fd, name) < 0 ? negative_errno() : 0;
}

/* libFuzzer takes a hidden file for an input, but does not look into a hidden directory. */
static int write_hidden(const Corpus *corpus, const char *name, const void *data, size_t size) {
    AUTO_FREE char *hidden = xasprintf("%s/.adding-XXXXXX", corpus->path);
    if (!mkdtemp(hidden))
        return negative_errno();
    AUTO_CLOSE int fd = open(hidden, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    const int r = fd < 0 ? negative_errno() : write_and_move(fd, corpus->fd, name, data, size);
    if (r < 0 && fd >= 0)
        (void) unlinkat(fd, name, 0);
    (void) rmdir(hidden);
    return r;
}

int corpus_add(const Corpus *corpus, const void *data, size_t size, Error *error) {
    char name[SHA1_HEX_SIZE + 1];
    digest_sha1(data, size, name);

    struct stat st;
    if (corpus->except_fd >= 0) {
        if (fstatat(corpus->except_fd, name, &st, AT_SYMLINK_NOFOLLOW) == 0)
            return 0;
        if (errno != ENOENT)
            return error_set(error, negative_errno(), "cannot look among the inputs that were set aside: %m");
    }
    if (fstatat(corpus->fd, name, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(st.st_mode) &&
        (size_t) st.st_size == size)
        return 0;

    /* write_unnamed() needs /proc and O_TMPFILE, which NFS lacks, and cannot replace a damaged input. */
    int r = write_unnamed(corpus, name, data, size);
    if (r < 0)
        r = write_hidden(corpus, name, data, size);
    return r < 0 ? error_set(error, r, "cannot write %s/%s: %m", corpus->path, name) : 1;
}

int corpus_take(void *corpus, const void *data, size_t size, Error *error) {
    return corpus_add(corpus, data, size, error);
}

int corpus_fill(const char *path, const char *except, const char *from, Error *error) {
    Corpus corpus;
    int r = corpus_open(path, except, &corpus, error);
    if (r < 0)
        return r;
    r = inputs_read_flat(&(InputReader){ .limits = INPUT_LIMITS, .take = corpus_take, .context = &corpus },
                         from, FLAT_LENIENT, error);
    corpus_close(&corpus);
    return r;
}

int corpus_list(const char *path, Strv *names, Error *error) {
    const int r = directory_list(path, names);
    return r == 0 || r == -ENOENT ? 0 : error_set(error, r, "cannot read %s: %m", path);
}

void corpus_close(Corpus *corpus) {
    closep(&corpus->fd);
    closep(&corpus->except_fd);
}

int corpus_add_minimal(const char *path, Error *error) {
    Corpus corpus = { 0 };
    int r = corpus_open(path, NULL, &corpus, error);
    if (r < 0)
        return r;
    r = corpus_add(&corpus, "\n", 1, error);
    corpus_close(&corpus);
    return r;
}
