#include "base/user.h"

#include <pwd.h>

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
