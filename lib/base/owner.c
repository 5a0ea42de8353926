/* Finds a directory's owner, and lets root act as that user. Root must not use its own rights where another
 * user could have planted a link. */
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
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
static int stat_checking_links(const char *path, struct stat *ret_stat) {
    AUTO_FREE char *rest = xstrdup(path);
    AUTO_CLOSE int at = -1;
    uid_t link_owner = 0;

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
        } else if (link_owner != 0 && ret_stat->st_uid != 0 && ret_stat->st_uid != link_owner)
            return -EXDEV;
        else
            link_owner = link_owner ?: ret_stat->st_uid;
    }
    return link_owner == 0 || link_owner == ret_stat->st_uid ? 0 : -EXDEV;
}

int owner_find(const char *directory, Owner *ret_owner) {
    struct stat st = { 0 };

    if (geteuid() == 0) {
        const int r = stat_checking_links(directory, &st);
        if (r < 0)
            return r;
    } else if (stat(directory, &st) < 0) {
        return negative_errno();
    }
    const struct passwd *user = getpwuid(st.st_uid);
    *ret_owner = (Owner){ .uid = st.st_uid, .gid = user ? user->pw_gid : st.st_gid };
    return 0;
}

int owner_become(Owner owner) {
    const struct passwd *user = getpwuid(owner.uid);
    int parent_death_signal = 0;

    (void) setenv("HOME", user ? user->pw_dir : "/", true);
    (void) setenv("USER", user ? user->pw_name : "", true);
    (void) setenv("LOGNAME", user ? user->pw_name : "", true);
    (void) prctl(PR_GET_PDEATHSIG, &parent_death_signal);
    if ((user ? initgroups(user->pw_name, owner.gid) : setgroups(0, NULL)) < 0 || setgid(owner.gid) < 0 ||
        setuid(owner.uid) < 0)
        return negative_errno();
    /* The kernel clears the parent-death signal when the user changes. */
    (void) prctl(PR_SET_PDEATHSIG, parent_death_signal);
    return 0;
}

Owner owner_assume(Owner owner) {
    if (geteuid() != 0)
        return owner;

    /* The kernel clears the parent-death signal at each such change. */
    int parent_death_signal = 0;
    (void) prctl(PR_GET_PDEATHSIG, &parent_death_signal);
    const Owner before = { .uid = (uid_t) setfsuid(owner.uid), .gid = (gid_t) setfsgid(owner.gid) };
    (void) prctl(PR_SET_PDEATHSIG, parent_death_signal);
    return before;
}

void owner_resume(const Owner *before) {
    (void) owner_assume(*before);
}
