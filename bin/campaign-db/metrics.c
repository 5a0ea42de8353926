#include "campaign/metrics.h"
#include "base/path.h"
#include "control/daemon-cli.h"
#include "host/textfile.h"
#include "manager/service.h"
#include "metrics/exposition.h"
#include "verbs.h"

#define HEARTBEAT (15 * SECOND)
#define LOOK_INTERVAL SECOND

static int publish(const Config *config, Db *db, Error *error) {
    AUTO_FREE char *path = path_join(config->textfile, TEXTFILE_CAMPAIGNS);
    CLEANUP(buffer_done) Buffer text = { 0 };

    int r = campaign_metrics_render(db, &text);
    if (r < 0)
        return error_set(error, r, "%s", db_message(db));
    r = textfile_prepare(config, error);
    if (r < 0)
        return r;
    r = metric_file_replace(path, &text);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

int verb_follow_metrics(const Call *call) {
    CLEANUP(daemon_done) Daemon daemon = DAEMON_INIT;
    int64_t published = ABSENT, heartbeat = 0;
    bool failing = false;
    Error error;

    daemon.choice = call->choice;
    daemon.needs_only_directories = true;
    const int status = cli_daemon_open(&daemon, DB_CREATE, NULL);
    if (status != CLI_CONTINUE)
        return status;

    for (; !daemon.moved; daemon_sleep(&daemon, -1, time_monotonic() + LOOK_INTERVAL)) {
        const int64_t generation = db_generation(daemon.db);
        if (generation != published || failing || time_monotonic() >= heartbeat) {
            const int r = publish(&daemon.config, daemon.db, &error);
            /* fuzz-launch reports an inaccessible directory, to the user who starts a campaign. */
            if (r < 0 && !failing && (r != -EACCES || published != ABSENT))
                log_warning("%s", error.message);
            if ((r < 0) != failing)
                service_complain(r < 0 ? error.message : NULL);
            failing = r < 0;
            published = generation;
            heartbeat = time_monotonic() + HEARTBEAT;
        }
        if (daemon.stopping)
            return EXIT_SUCCESS;
        (void) daemon_reload(&daemon, &error);
    }
    return cli_daemon_exit_status(&daemon);
}

int verb_metrics(Call *call) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    Error error;

    if (call->publish)
        return publish(&call->config, call->db, &error) < 0 ? cli_fail(EXIT_FAILURE, "%s", error.message)
                                                            : EXIT_SUCCESS;
    if (campaign_metrics_render(call->db, &text) < 0)
        return call_fail(call);
    (void) fputs(buffer_text(&text), stdout);
    return EXIT_SUCCESS;
}
