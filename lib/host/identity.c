#include "host/identity.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>

#include "base/text.h"

#define UNIT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static IdentityKind kind_of(const struct passwd *system_user) {
    if (!system_user)
        return IDENTITY_MISSING;
    if (system_user->pw_uid == geteuid())
        return IDENTITY_OURS;
    return geteuid() == 0 ? IDENTITY_OTHER : IDENTITY_UNREACHABLE;
}

Identity identity_of(const ConfigChoice *choice) {
    Scope scope;
    bool named;
    AUTO_FREE char *path = config_locate(choice, &scope, &named);
    Identity identity = { .has_units = config_has_units(path, scope), .uid = geteuid(), .gid = getegid() };

    if (identity.has_units && scope == SCOPE_SYSTEM) {
        const struct passwd *user = getpwnam(IDENTITY_SYSTEM);
        identity.kind = kind_of(user);
        if (identity.kind == IDENTITY_OTHER) {
            identity.uid = user->pw_uid;
            identity.gid = user->pw_gid;
            env_set(&identity.env, "HOME", user->pw_dir);
            env_set(&identity.env, "USER", user->pw_name);
            env_set(&identity.env, "PATH", UNIT_PATH);
        }
    }
    const struct passwd *user = getpwuid(identity.uid);
    identity.name = user ? xstrdup(user->pw_name) : xasprintf("%u", identity.uid);
    return identity;
}

void identity_done(Identity *identity) {
    identity_leave(identity);
    free(identity->name);
    strv_done(&identity->env);
}

int identity_enter(Identity *identity, Error *error) {
    if (identity->kind != IDENTITY_OTHER)
        return 0;

    const int count = getgroups(0, NULL);
    identity->our_groups = xcalloc((size_t) count + 1, sizeof(gid_t));
    identity->our_group_count = getgroups(count, identity->our_groups);
    identity->our_gid = getegid();
    identity->our_env = environ;
    /* Ours may be a home that is closed to that user, where "docker cp" fails. Units start in the root. */
    identity->our_directory = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    (void) !chdir("/");
    /* The saved id stays root's. That is our way back, and keeps the user from tracing us. */
    if (initgroups(identity->name, identity->gid) < 0 || setregid(identity->gid, identity->gid) < 0 ||
        setresuid(identity->uid, identity->uid, 0) < 0) {
        const int r = error_set(error, negative_errno(), "cannot act as the user %s: %m", identity->name);
        identity_leave(identity);
        return r;
    }
    environ = identity->env.items;
    return 0;
}

void identity_leave(Identity *identity) {
    if (!identity->our_groups)
        return;
    /* A failure leaves us with fewer rights, never with more. */
    (void) !setresuid(0, 0, 0);
    (void) !setregid(identity->our_gid, identity->our_gid);
    (void) !setgroups((size_t) identity->our_group_count, identity->our_groups);
    if (identity->our_directory >= 0) {
        (void) !fchdir(identity->our_directory);
        (void) close(identity->our_directory);
    }
    environ = identity->our_env;
    free(TAKE(identity->our_groups));
}
