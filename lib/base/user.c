#include "base/user.h"

#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>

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
