#include <systemd/sd-daemon.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "campaign/metrics.h"
#include "host/textfile.h"
#include "metrics/exposition.h"
#include "verbs.h"

#define HEARTBEAT (15 * SECOND)

enum {
    LOOK_INTERVAL_MSEC = 1000
};

static int publish(const Call *call, Error *error) {
    AUTO_FREE char *path = path_join(call->config.textfile, TEXTFILE_CAMPAIGNS);
    CLEANUP(buffer_done) Buffer text = { 0 };

    int r = campaign_metrics_render(call->db, &text);
    if (r < 0)
        return error_set(error, r, "%s", db_message(call->db));
    r = textfile_prepare(&call->config, error);
    if (r < 0)
        return r;
    r = metric_file_replace(path, &text);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

/* Whether the file now names other directories than those that we use. */
static bool has_moved(const Call *call, int64_t *changed_at) {
    CLEANUP(config_done) Config fresh = { 0 };
    const int64_t before = *changed_at;
    Error ignored;

    *changed_at = file_changed_at(call->config.path);
    return *changed_at != before && config_load(&call->choice, &fresh, &ignored) == 0 &&
           !config_same_directories(&fresh, &call->config);
}

static int follow(const Call *call) {
    AUTO_CLOSE int signals = signals_open(false);
    int64_t published = ABSENT, heartbeat = 0, config_changed_at = ABSENT;
    bool failing = false;
    Error error;

    for (bool last = false;; last = signals_wait_stop(signals, LOOK_INTERVAL_MSEC)) {
        const int64_t generation = db_generation(call->db);
        if (generation != published || failing || time_monotonic() >= heartbeat) {
            const int r = publish(call, &error);
            /* fuzz-launch reports an inaccessible directory, to the user who starts a campaign. */
            if (r < 0 && !failing && (r != -EACCES || published != ABSENT))
                log_warning("%s", error.message);
            failing = r < 0;
            published = generation;
            heartbeat = time_monotonic() + HEARTBEAT;
        }
        (void) sd_notify(true, "READY=1");
        if (last || has_moved(call, &config_changed_at))
            return last ? EXIT_SUCCESS : EXIT_AGAIN;
    }
}

int verb_metrics(Call *call) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    Error error;

    if (call->follow)
        return follow(call);
    if (call->publish)
        return publish(call, &error) < 0 ? cli_fail(EXIT_FAILURE, "%s", error.message) : EXIT_SUCCESS;
    if (campaign_metrics_render(call->db, &text) < 0)
        return call_fail(call);
    (void) fputs(buffer_text(&text), stdout);
    return EXIT_SUCCESS;
}
