/* A repair builds a new database beside the damaged one, and puts it in its place. The programs that run
 * notice that, and start again. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "db/backup.h"
#include "db/change.h"
#include "db/damage.h"
#include "db/salvage.h"
#include "state/layout.h"
#include "state/staging.h"
#include "verbs.h"

static void report_salvage(const Salvage *salvage, const char *backup) {
    AUTO_FREE char *tables = strv_join(&salvage->damaged_tables, ", ");
    struct stat st;

    output_line("Rebuilt the database from %" PRId64 " rows that could be read.", salvage->rows_read);
    if (salvage->damaged_tables.count == 0)
        return;
    output_line("These tables had lost rows: %s.", tables);
    if (stat(backup, &st) == 0)
        output_line("The copy of %s gave back %" PRId64 " rows.", output_time(st.st_mtime * SECOND).text,
                    salvage->rows_restored);
    if (salvage->rows_dropped > 0)
        output_line("Dropped %" PRId64 " rows that belonged to lost ones.", salvage->rows_dropped);
}

/* A campaign's bell is removed when it ends, which an older row does not know. */
static int end_those_without_bell(const char *state, Db *db) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };

    int r = campaign_list_live(db, &live);
    LIST_FOREACH (campaign, &live) {
        AUTO_FREE char *bell = layout_campaign(state, campaign->id, CAMPAIGN_BELL);
        if (r == 0 && campaign->claimed && access(bell, F_OK) < 0)
            r = campaign_move(
                db, campaign->id,
                &(Move){ .to = STATE_COMPLETED, .reason = REASON_STOPPED, .detail = "how it ended is lost" });
    }
    return r;
}

static int salvage_into(Call *call, const char *directory, Salvage *salvage) {
    AUTO_FREE char *damaged = path_join(call->config->state, DATABASE_FILE);
    AUTO_FREE char *backup = path_join(call->config->state, DATABASE_BACKUP);
    AUTO_DB Db *db = NULL;

    int r = db_open(directory, DB_CREATE, &db, &call->error);
    if (r < 0)
        return r;
    r = salvage_run(db, damaged, backup, salvage);
    if (r == 0 && strv_contains(&salvage->damaged_tables, "campaign"))
        r = end_those_without_bell(call->config->state, db);
    return r < 0 ? error_set(&call->error, r, "%s", db_message(db)) : 0;
}

/* old is the damaged database, or NULL if that does not open. */
static int rebuild(Call *call, Db *old) {
    const char *state = call->config->state;
    AUTO_FREE char *backup = path_join(state, DATABASE_BACKUP), *replaced = NULL;
    CLEANUP(staging_done) Staging staging = { 0 };
    CLEANUP(salvage_done) Salvage salvage = { 0 };

    int r = staging_open(state, "repair", &staging);
    if (r < 0)
        return error_set(&call->error, r, "cannot write in %s: %m", state);
    AUTO_FREE char *fresh = path_join(staging.path, "state");
    /* While we hold the lock, nothing is written that the new database would lack. */
    r = old ? db_begin(old, TRANSACTION_LIGHT) : 0;
    if (r < 0 && r != -EBADMSG)
        error_format(&call->error, r, "%s", db_message(old));
    else
        r = salvage_into(call, fresh, &salvage)
                ?: backup_make_ready(state, fresh, &call->error)
                       ?: backup_swap(state, fresh, &replaced, &call->error);
    if (old)
        (void) db_end(old, -ECANCELED);

    cli_progress(NULL);
    if (r == 0)
        report_salvage(&salvage, backup);
    if (replaced)
        log_info("the database that it replaces is now %s", replaced);
    return r;
}

/* Opens the database if it can, and returns -EBADMSG if it is damaged. */
static int examine(Call *call, bool is_thorough, Db **db) {
    if (cli_is_terminal(STDERR_FILENO))
        cli_progress("reading the database");
    int r = db_open(call->config->state, DB_WRITE, db, &call->error);
    if (r == 0 && (r = damage_search(*db, is_thorough)) < 0)
        error_format(&call->error, r, "%s", db_message(*db));
    if (r == 0 && is_thorough)
        damage_forget(call->config->state);
    return r;
}

int verb_repair(Call *call) {
    const char *state = call->config->state;
    AUTO_FREE char *backup = path_join(state, DATABASE_BACKUP), *campaigns = path_join(state, CAMPAIGNS);
    AUTO_DB Db *db = NULL;

    int r = examine(call, true, &db);
    cli_progress(NULL);
    if (r == 0)
        output_line("The database is sound.");
    /* Another program's database leaves no mark. */
    else if ((r == -EBADMSG && damage_is_known(state)) ||
             (r == -ENOENT && (access(backup, F_OK) == 0 || access(campaigns, F_OK) == 0)))
        r = rebuild(call, db);
    return r ?: record_artifacts(state, &call->error);
}

int verb_check(Call *call) {
    AUTO_FREE char *backup = path_join(call->config->state, DATABASE_BACKUP);
    CLEANUP(staging_done) Staging staging = { 0 };
    AUTO_DB Db *db = NULL;

    int r = examine(call, damage_is_known(call->config->state), &db);
    if (r < 0)
        return r;
    /* There, what a kill leaves is swept away. */
    r = staging_open(call->config->state, "check", &staging);
    AUTO_FREE char *copy = r < 0 ? NULL : path_join(staging.path, DATABASE_BACKUP);
    if (copy && backup_write(db, copy) < 0)
        return error_set(&call->error, -EIO, "%s", db_message(db));
    if (!copy || chmod(copy, 0660) < 0 || rename(copy, backup) < 0)
        return error_set(&call->error, r ?: negative_errno(), "cannot write %s: %m", backup);
    return 0;
}
