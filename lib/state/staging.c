#include "state/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "state/layout.h"

/* A directory is created before it is locked, so a very new one counts as in use. */
enum {
    GRACE_SECONDS = 10
};

/* If root has created staging/, the owner of the state directory must still be able to use it. */
static void give_to_owner(const char *parent, const char *state) {
    AUTO_CLOSE int fd = open(parent, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat st;

    if (fd >= 0 && stat(state, &st) == 0)
        (void) !fchown(fd, st.st_uid, st.st_gid);
}

static int open_in(const char *parent, const char *prefix, Staging *ret_staging) {
    AUTO_FREE char *path = xasprintf("%s/%s-XXXXXX", parent, prefix);
    AUTO_CLOSE int lock = mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0 || flock(lock, LOCK_EX) < 0)
        return negative_errno();
    *ret_staging = (Staging){ TAKE(path), take_fd(&lock) };
    return 0;
}

int staging_open(const char *state, const char *prefix, Staging *ret_staging) {
    AUTO_FREE char *parent = path_join(state, STAGING);
    const mode_t mask = umask(007);
    const int r = directory_make(parent, 0770);
    (void) umask(mask);

    if (r < 0)
        return r;
    if (geteuid() == 0)
        give_to_owner(parent, state);
    return open_in(parent, prefix, ret_staging);
}

int staging_open_as_reader(const char *state, const char *prefix, Staging *ret_staging) {
    if (access(state, W_OK) == 0)
        return staging_open(state, prefix, ret_staging);

    AUTO_FREE char *temporary = path_absolute(getenv("TMPDIR") ?: "/tmp");
    return open_in(temporary, prefix, ret_staging);
}

void staging_done(Staging *staging) {
    if (!staging->path)
        return;
    (void) directory_remove(staging->path);
    closep(&staging->lock);
    str_replace(&staging->path, NULL);
}

bool staging_is_in_use(const char *state, const char *name) {
    AUTO_FREE char *path = xasprintf("%s/" STAGING "/%s", state, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat st;

    if (fd < 0)
        return errno == EACCES;
    return flock(fd, LOCK_SH | LOCK_NB) < 0 ||
           (fstat(fd, &st) == 0 && llabs(time(NULL) - st.st_mtime) < GRACE_SECONDS);
}

void staging_sweep(const char *state) {
    AUTO_FREE char *parent = path_join(state, STAGING);
    CLEANUP(closedirp) DIR *dir = opendir(parent);

    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        AUTO_FREE char *path = path_join(parent, entry->d_name);
        if (entry->d_name[0] != '.' && !staging_is_in_use(state, entry->d_name))
            (void) directory_remove(path);
    }
}
