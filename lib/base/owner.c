/* Whom root acts as. It uses no rights of its own where another user could have planted a link. */
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "base/user.h"

enum {
    LINKS_MAX = 40
};

/* Opens one name, and fills in content if that is a link. */
static int open_name(int at, const char *name, struct stat *ret_stat, char content[PATH_MAX]) {
    AUTO_CLOSE int fd = openat(at, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || fstat(fd, ret_stat) < 0 ||
        (S_ISLNK(ret_stat->st_mode) && readlinkat(fd, "", content, PATH_MAX - 1) < 0))
        return negative_errno();
    return take_fd(&fd);
}

/* As stat(2), but -EXDEV if a link on the way is neither root's nor that of the last name's owner. */
static int stat_warily(const char *path, struct stat *ret_stat) {
    AUTO_FREE char *rest = xstrdup(path);
    AUTO_CLOSE int at = -1;
    uid_t linker = 0;

    for (int links = 0; rest[0] != '\0';) {
        const size_t size = strcspn(rest, "/") ?: 1;
        AUTO_FREE char *name = xstrndup(rest, size);
        const char *after = rest + size + strspn(rest + size, "/");
        char content[PATH_MAX] = "";

        AUTO_CLOSE int fd = open_name(at, name, ret_stat, content);
        if (fd < 0 || (content[0] != '\0' && ++links > LINKS_MAX))
            return fd < 0 ? fd : -ELOOP;
        str_replace(&rest, xasprintf("%s%s%s", content, content[0] != '\0' ? "/" : "", after));
        if (content[0] == '\0') {
            closep(&at);
            at = take_fd(&fd);
        } else if (linker != 0 && ret_stat->st_uid != 0 && ret_stat->st_uid != linker)
            return -EXDEV;
        else
            linker = linker ?: ret_stat->st_uid;
    }
    return linker == 0 || linker == ret_stat->st_uid ? 0 : -EXDEV;
}

int owner_find(const char *directory, Owner *ret_owner) {
    struct stat st = { 0 };

    const int r = geteuid() == 0             ? stat_warily(directory, &st)
                  : stat(directory, &st) < 0 ? negative_errno()
                                             : 0;
    if (r < 0)
        return r;
    const struct passwd *user = getpwuid(st.st_uid);
    *ret_owner = (Owner){ .uid = st.st_uid, .gid = user ? user->pw_gid : st.st_gid };
    return 0;
}
