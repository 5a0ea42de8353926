/* What is wrong with a fuzzpipe that is in use. */
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "db/damage.h"
#include "doctor.h"
#include "health/state.h"
#include "health/trouble.h"
#include "state/layout.h"

void check_database(Doctor *doctor) {
    AUTO_FREE char *path = path_join(doctor->config.state, DATABASE_FILE);
    AUTO_DB Db *db = NULL;
    Error error;

    if (access(path, R_OK) < 0) {
        report(doctor, HEALTH_SKIPPED, NULL, "%s: %s", path, errno == ENOENT ? "none yet" : strerror(errno));
        return;
    }
    if (cli_is_terminal(STDERR_FILENO))
        cli_progress("reading the database");
    int r = db_open(doctor->config.state, DB_READ, &db, &error);
    if (r == 0 && (r = damage_search(db, damage_is_known(doctor->config.state))) < 0)
        error_format(&error, r, "%s", db_message(db));
    cli_progress(NULL);

    if (r < 0)
        report_error(doctor, HEALTH_FAILED, error.message);
    else if (state_check_history(&doctor->config, &error) < 0)
        report_error(doctor, HEALTH_WARNING, error.message);
    else
        report(doctor, HEALTH_OK, NULL, "%s is sound", path);
}

/* The other kinds have checks of their own. */
void check_troubles(Doctor *doctor) {
    CLEANUP(trouble_list_done) TroubleList troubles = { 0 };

    troubles_find(&doctor->config, false, NULL, &troubles);
    LIST_FOREACH (trouble, &troubles)
        if (trouble->kind == TROUBLE_CAMPAIGN)
            report(doctor, HEALTH_FAILED, trouble->cure, "%s does not fuzz: %s", trouble->subject,
                   trouble->message);
        else if (trouble->kind > TROUBLE_DATABASE)
            report(doctor, trouble->kind == TROUBLE_RECEIVER ? HEALTH_WARNING : HEALTH_FAILED, trouble->cure,
                   "%s", trouble->message);
    if (doctor->said.count == 0)
        report(doctor, HEALTH_OK, NULL, "no daemon, campaign or receiver is stuck");
}
