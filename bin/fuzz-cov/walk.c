#include "walk.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "corpus/inputs.h"

/* An engine may be at work in the corpus, so what has gone is passed over. */
static int skip_unreadable(Pool *pool, const char *path, int r) {
    if (r == -ENOENT)
        return 0;
    if (r == -EFBIG)
        log_warning("%s: it is larger than %s, the limit for one input", path,
                    format_size(INPUT_LIMITS.size).text);
    else
        log_warning("%s: cannot read it: %s", path, strerror(-r));
    pool->failed++;
    return 0;
}

static int submit_file(Pool *pool, int dir_fd, const char *name, const char *path, Error *error) {
    CLEANUP(input_done) Input input = { .name = xstrdup(path) };
    AUTO_CLOSE int fd = openat(dir_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const int r = fd < 0 ? negative_errno() : fd_read_all(fd, (size_t) INPUT_LIMITS.size, &input.data);
    return r < 0 ? skip_unreadable(pool, path, r) : pool_submit(pool, &input, error);
}

/* A link counts only if it leads to a file, so there are no loops. */
static int type_of(DIR *dir, const struct dirent *entry) {
    struct stat st;
    int type = entry->d_type;
    if (type == DT_UNKNOWN && fstatat(dirfd(dir), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0)
        type = (int) IFTODT(st.st_mode);
    return type == DT_LNK && fstatat(dirfd(dir), entry->d_name, &st, 0) == 0 && S_ISREG(st.st_mode) ? DT_REG
                                                                                                    : type;
}

static int walk_directory(Pool *pool, const char *path, Error *error) {
    CLEANUP(closedirp) DIR *dir = opendir(path);
    int r = 0;

    if (!dir)
        return skip_unreadable(pool, path, negative_errno());
    if (faccessat(dirfd(dir), RESULTS_OWN, F_OK, 0) == 0) {
        log_info("%s holds coverage, and so no inputs", path);
        return 0;
    }
    for (const struct dirent *entry; r == 0 && (entry = readdir(dir));) {
        AUTO_FREE char *below = xasprintf("%s%s%s", path, endswith(path, "/") ? "" : "/", entry->d_name);
        const int type = type_of(dir, entry);
        if (type == DT_REG)
            r = submit_file(pool, dirfd(dir), entry->d_name, below, error);
        else if (type == DT_DIR && entry->d_name[0] != '.')
            r = walk_directory(pool, below, error);
    }
    return r;
}

int walk_corpus(Pool *pool, const char *path, Error *error) {
    struct stat st;
    return stat(path, &st) == 0 && S_ISDIR(st.st_mode) ? walk_directory(pool, path, error)
                                                       : submit_file(pool, AT_FDCWD, path, path, error);
}

int64_t walk_count(const char *path) {
    CLEANUP(closedirp) DIR *dir = opendir(path);
    int64_t count = dir ? 0 : 1;

    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        const int type = type_of(dir, entry);
        AUTO_FREE char *below =
            type == DT_DIR && entry->d_name[0] != '.' ? xasprintf("%s/%s", path, entry->d_name) : NULL;
        count += below ? walk_count(below) : type == DT_REG;
    }
    return count;
}
