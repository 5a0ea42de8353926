#include "health/state.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "budget/budget.h"
#include "db/damage.h"
#include "state/layout.h"

static int refuse_access(const char *path, int r, Error *error) {
    AUTO_FREE char *user = user_effective_name();
    return error_set(error, r,
                     "the user %s cannot write in %s: %m; give this user access, or set state:", user, path);
}

int state_check_access(const Config *config, Error *error) {
    static const char *const parts[] = { DATABASE_FILE, DATABASE_FILE "-wal", DATABASE_FILE "-shm",
                                         CAMPAIGNS };

    const int r = directory_check(config->state);
    if (r < 0)
        return refuse_access(config->state, r, error);
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
        AUTO_FREE char *path = path_join(config->state, parts[i]);
        if (faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) < 0 && errno != ENOENT)
            return refuse_access(path, negative_errno(), error);
    }
    return 0;
}

int state_check_room(const Config *config, Error *error) {
    return disk_is_full(config->state)
               ? error_set(error, -ENOSPC, "the disk of %s is full; free some space", config->state)
               : 0;
}

static int check_opens(const Config *config, Error *error) {
    AUTO_FREE char *path = path_join(config->state, DATABASE_FILE);
    AUTO_DB Db *db = NULL;
    return access(path, F_OK) < 0 && errno == ENOENT ? 0 : db_open(config->state, DB_READ, &db, error);
}

int state_check_database(const Config *config, Error *error) {
    AUTO_FREE char *path = path_join(config->state, DATABASE_FILE);

    if (damage_is_known(config->state) && access(path, F_OK) == 0)
        return error_set(error, -EBADMSG, "%s is damaged, so findings may go unrecorded; " DAMAGE_CURE, path);
    return check_opens(config, error);
}

int state_check_history(const Config *config, Error *error) {
    AUTO_FREE char *path = path_join(config->state, DATABASE_LOST), *quoted = text_shell_quote(path);

    if (access(path, F_OK) < 0)
        return 0;
    return error_set(
        error, -ENODATA,
        "the database was removed, and a new one has been begun; to get its history back, stop the "
        "campaigns and run 'fuzzctl restore %s' and 'fuzzctl state repair', and in any case then remove that file",
        quoted);
}

int state_check(const Config *config, int cause, Error *error) {
    const int r = state_check_access(config, error) ?: state_check_room(config, error);
    return r ?: (cause == -EBADMSG ? state_check_database : check_opens)(config, error);
}
