#include "health/stop-note.h"

#include <limits.h>

#include "base/error.h"
#include "base/text.h"

/* tmpfiles.d makes it, for the group. */
#define SYSTEM_RUNTIME "/run/fuzzpipe/stopped"

static Strv places(const Config *config, const char *instance) {
    Strv paths = { 0 };

    strv_addf(&paths, "%s/stopped@%s", config->state, instance);
    if (!config_has_units(config->path, config->scope))
        return paths;
    if (config->scope == SCOPE_SYSTEM)
        strv_addf(&paths, SYSTEM_RUNTIME "/%s", instance);
    else if (getenv("XDG_RUNTIME_DIR"))
        strv_addf(&paths, "%s/fuzzpipe/stopped@%s", getenv("XDG_RUNTIME_DIR"), instance);
    return paths;
}

int stop_note_write(const Config *config, const char *instance, const char *actor) {
    CLEANUP(strv_done) Strv paths = places(config, instance);

    STRV_FOREACH (path, &paths)
        if (symlink(actor && actor[0] ? actor : "unknown", path) == 0 || errno == EEXIST)
            return 0;
    return negative_errno();
}

char *stop_note_read(const Config *config, const char *instance) {
    CLEANUP(strv_done) Strv paths = places(config, instance);
    char actor[NAME_MAX];

    STRV_FOREACH (path, &paths) {
        const ssize_t size = readlink(path, actor, sizeof actor);
        if (size >= 0)
            return xstrndup(actor, (size_t) size);
    }
    return NULL;
}

bool stop_note_exists(const Config *config, const char *instance) {
    AUTO_FREE char *actor = stop_note_read(config, instance);
    return actor != NULL;
}

void stop_note_remove(const Config *config, const char *instance) {
    CLEANUP(strv_done) Strv paths = places(config, instance);
    STRV_FOREACH (path, &paths)
        (void) unlink(path);
}
