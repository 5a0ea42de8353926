#include "base/user.h"

#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>

#include "base/error.h"

char *user_name(void) {
    const char *behind_sudo = getuid() == 0 ? getenv("SUDO_USER") : NULL;
    if (behind_sudo && behind_sudo[0] != '\0')
        return xstrdup(behind_sudo);
    const struct passwd *user = getpwuid(getuid());
    return user ? xstrdup(user->pw_name) : xasprintf("uid %u", getuid());
}

char *user_effective_name(void) {
    const struct passwd *user = getpwuid(geteuid());
    return user ? xstrdup(user->pw_name) : xasprintf("%u", geteuid());
}

int owner_become(Owner owner) {
    const struct passwd *user = getpwuid(owner.uid);
    int orphan_signal = 0;

    (void) setenv("HOME", user ? user->pw_dir : "/", true);
    (void) setenv("USER", user ? user->pw_name : "", true);
    (void) setenv("LOGNAME", user ? user->pw_name : "", true);
    (void) prctl(PR_GET_PDEATHSIG, &orphan_signal);
    if ((user ? initgroups(user->pw_name, owner.gid) : setgroups(0, NULL)) < 0 || setgid(owner.gid) < 0 ||
        setuid(owner.uid) < 0)
        return negative_errno();
    /* The kernel has forgotten it. */
    (void) prctl(PR_SET_PDEATHSIG, orphan_signal);
    return 0;
}

Owner owner_assume(Owner owner) {
    if (geteuid() != 0)
        return owner;

    /* The kernel forgets this at each change. */
    int orphan_signal = 0;
    (void) prctl(PR_GET_PDEATHSIG, &orphan_signal);
    const Owner before = { .uid = (uid_t) setfsuid(owner.uid), .gid = (gid_t) setfsgid(owner.gid) };
    (void) prctl(PR_SET_PDEATHSIG, orphan_signal);
    return before;
}

void owner_resume(const Owner *before) {
    (void) owner_assume(*before);
}
