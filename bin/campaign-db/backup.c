/* The verbs backup and restore. */
#include "db/backup.h"
#include "host/home.h"
#include "verbs.h"

int verb_backup(Call *call) {
    return backup_write(call->db, call->arguments[0]) < 0 ? call_fail(call) : EXIT_SUCCESS;
}

int verb_restore(Call *call) {
    AUTO_FREE char *replaced = NULL;
    Error error;

    state_directory_prepare(&call->config);
    const int r = backup_restore(call->config.state, call->arguments[0], &replaced, &error);
    if (replaced)
        log_info("the database that it replaces is now %s", replaced);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s", error.message) : EXIT_SUCCESS;
}
