#include "campaign/textfile.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>

#include "base/file.h"

int textfile_prepare(const Config *config, Error *error) {
    int r = 0;
    if (config->textfile_given || config->scope == SCOPE_USER) {
        /* node_exporter runs as another user. */
        const mode_t mask = umask(022);
        r = directory_make(config->textfile, 0755);
        (void) umask(mask);
    }
    if (r == 0 && faccessat(AT_FDCWD, config->textfile, W_OK | X_OK, AT_EACCESS) < 0)
        r = negative_errno();
    if (r == 0)
        return 0;

    const struct passwd *user = getpwuid(geteuid());
    return error_set(
        error, r,
        "cannot write metrics in %s: %m; run 'setfacl -m u:%s:rwx' on that directory, or set textfile: in %s",
        config->textfile, user ? user->pw_name : "USER", config->path);
}

char *textfile_of_instance(const Config *config, const char *instance) {
    return xasprintf("%s/fuzz@%s.prom", config->textfile, instance);
}

void textfile_remove_instance(const Config *config, const char *instance) {
    AUTO_FREE char *path = textfile_of_instance(config, instance);
    AUTO_FREE char *temporary = xasprintf("%s.tmp", path);
    (void) unlink(path);
    (void) unlink(temporary);
}
