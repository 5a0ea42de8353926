#include "host/textfile.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/user.h"

/* The system's usual directory is node_exporter's to make. */
static bool is_ours_to_make(const Config *config) {
    return config->textfile_given || config->scope == SCOPE_USER;
}

static int explain(const Config *config, int r, Error *error) {
    AUTO_FREE char *user = user_effective_name();
    return error_set(
        error, r,
        "cannot write metrics in %s: %m; run 'setfacl -m u:%s:rwx' on that directory, or set textfile: in %s",
        config->textfile, user, config->path);
}

int textfile_check(const Config *config, Error *error) {
    const int r = !is_ours_to_make(config) && access(config->textfile, F_OK) < 0
                      ? negative_errno()
                      : directory_check(config->textfile);
    return r < 0 ? explain(config, r, error) : 0;
}

int textfile_prepare(const Config *config, Error *error) {
    /* node_exporter runs as another user. */
    const mode_t mask = umask(022);
    const int r = is_ours_to_make(config) ? directory_make(config->textfile, 0755) : 0;
    (void) umask(mask);
    return r < 0 ? explain(config, r, error) : textfile_check(config, error);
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
