#include "build/copy.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "target/kept.h"

/* A link in the project must not make root copy what its owner could not read. */
static int open_as_owner(const Copier *copier, const char *path, int flags) {
    ACT_AS(copier->owner);
    const int fd = open(path, flags | O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd < 0 ? negative_errno() : fd;
}

/* A file that several targets use is copied once, and then hard-linked: bitcoinfuzz has some thirty targets
 * in one large program. */
static int copy_file(const Copier *copier, const char *from, const char *to) {
    AUTO_CLOSE int in = open_as_owner(copier, from, 0);
    struct stat st;

    if (in < 0 || fstat(in, &st) < 0 || !S_ISREG(st.st_mode))
        return in < 0 ? in : -EBADFD;
    AUTO_FREE char *identity = xasprintf("%ju:%ju:%jd.%ld", (uintmax_t) st.st_dev, (uintmax_t) st.st_ino,
                                         (intmax_t) st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
    const char *earlier = env_get(copier->copies, identity);
    if (earlier && link(earlier, to) == 0)
        return 0;

    AUTO_CLOSE int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (out < 0)
        return negative_errno();
    int r = fd_copy(in, out);
    if (r == 0 && (fchmod(out, st.st_mode & 0111 ? 0755 : 0644) < 0 || fsync(out) < 0))
        r = negative_errno();
    if (r == 0)
        env_set(copier->copies, identity, to);
    return r;
}

/* Whether the program needs this file, and a build would replace it: the program itself, its OSS-Fuzz files,
 * its companion for AFL++, its replayer and libraries. */
static bool is_needed_file(const Target *target, const char *path) {
    const char *name = path_basename(path), *rest = startswith(path, target->command.items[0]);
    return (rest && (rest[0] == '\0' || streq(rest, ".options") || streq(rest, ".cmplog") ||
                     streq(rest, "_seed_corpus.zip"))) ||
           strv_contains(&target->replayer, path) || fnmatch("*.@(dict|so|so.*)", name, FNM_EXTMATCH) == 0;
}

/* Copies the files that the target needs, and makes symbolic links to the rest. With no target, it makes only
 * links. */
static int copy_directory(const Copier *copier, const Target *target, const char *from, const char *to) {
    const int fd = open_as_owner(copier, from, O_DIRECTORY);
    CLEANUP(closedirp) DIR *dir = fd < 0 ? NULL : must_have(fdopendir(fd));
    int r = dir ? directory_make(to, 0775) : fd;

    if (r < 0)
        return error_set(copier->error, r, "cannot copy %s to %s: %m", from, to);
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        AUTO_FREE char *theirs = path_join(from, entry->d_name), *ours = path_join(to, entry->d_name);
        if (entry->d_name[0] == '.' || access(ours, F_OK) == 0 ||
            (!target && streq(entry->d_name, KEPT_RECORD)))
            continue;
        r = target && is_needed_file(target, theirs) ? copy_file(copier, theirs, ours) : -EBADFD;
        if (r == -EBADFD || r == -ENOENT)
            r = symlink(theirs, ours) < 0 ? negative_errno() : 0;
        if (r < 0)
            return error_set(copier->error, r, "cannot copy %s to %s: %m", theirs, to);
    }
    return 0;
}

static int copy_libraries(const Copier *copier, const Target *target, const char *from, const char *to) {
    AUTO_FREE char *theirs = path_join(from, "lib"), *ours = path_join(to, "lib");
    AUTO_CLOSE int fd = open_as_owner(copier, theirs, O_DIRECTORY | O_NOFOLLOW);
    return fd < 0 ? 0 : copy_directory(copier, target, theirs, ours);
}

/* The folder above comes too, for a run path such as $ORIGIN/../lib, or a dictionary named so. */
int copy_program(const Copier *copier, const Target *target, const char *directory) {
    AUTO_FREE char *from = path_dirname(target->command.items[0]), *to = path_join(directory, KEPT_FILES);
    AUTO_FREE char *above = path_dirname(from);

    int r = copy_libraries(copier, target, from, to) ?: copy_directory(copier, target, from, to);
    if (r == 0 && path_below(above, copier->folder))
        r = copy_libraries(copier, target, above, directory);
    if (r == 0)
        (void) copy_directory(copier, NULL, above, directory);
    return r;
}
