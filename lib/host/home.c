#include "host/home.h"

#include <pwd.h>
#include <sys/stat.h>

void state_directory_prepare(const Config *config) {
    const struct passwd *user = config->scope == SCOPE_SYSTEM && geteuid() == 0 ? getpwnam("fuzzpipe") : NULL;
    if (user && mkdir(config->state, 0750) == 0 && chown(config->state, user->pw_uid, user->pw_gid) == 0)
        (void) chmod(config->state, S_ISGID | 0770);
}
