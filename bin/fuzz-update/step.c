/* One of a project's own commands, within the budget, and with its output in the log. */
#include <sys/stat.h>

#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "budget/building.h"
#include "build/workspace.h"
#include "update.h"

enum {
    LOOK_INTERVAL_MSEC = 200
};

/* By default half of the budget. */
static int64_t build_millicores(const SourceWork *work) {
    const int64_t budget = budget_of(&work->update->config).millicores;
    return MIN(work->source->build_millicores ?: MAX(budget / 2000, 1) * 1000, budget);
}

static bool has_room(const Update *update, int64_t millicores) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    return campaign_list_live(update->db, &live) == 0 &&
           budget_load(&live).reserved.millicores + millicores <= budget_of(&update->config).millicores;
}

/* The claim lasts until the source is done, so that campaigns do not come and go between its targets. */
static int await_cores(SourceWork *work, const char *label, int64_t deadline) {
    Update *update = work->update;
    const int64_t millicores = build_millicores(work);

    if (update->claim < 0 && (update->claim = building_claim(update->config.state, millicores)) < 0)
        return error_set(&work->error, update->claim, "cannot write in %s: %m", update->config.state);
    for (bool logged = false; !has_room(update, millicores); logged = true) {
        if (!logged)
            log_info("%s: waiting for campaigns to give up %g CPUs", label, (double) millicores / 1000);
        update->stopped |= signals_wait_stop(update->signals, LOOK_INTERVAL_MSEC);
        if (update->stopped || time_monotonic() >= deadline)
            return error_set(&work->error, -EBUSY,
                             "the build got no CPUs; stop or resume the paused campaigns");
    }
    return 0;
}

/* The last line that holds more than blanks. */
static char *last_line(const Buffer *log) {
    const char *text = buffer_text(log);
    size_t end = log->size, start;

    while (end > 0 && strchr(" \t\r\n", text[end - 1]))
        end--;
    for (start = end; start > 0 && end - start < 300 && !strchr("\r\n", text[start - 1]);)
        start--;
    return xstrndup(text + start, end - start);
}

typedef struct ProgressLine {
    const char *label;
    const Buffer *log;
} ProgressLine;

static void show_progress(void *context, const char *data, size_t size) {
    const ProgressLine *progress = context;

    (void) data, (void) size;
    if (cli_is_terminal(STDERR_FILENO)) {
        AUTO_FREE char *last = last_line(progress->log), *line = xasprintf("%s: %s", progress->label, last);
        cli_progress(line);
    }
}

int step_run(SourceWork *work, const char *label, const Strv *command, bool is_build) {
    Update *update = work->update;
    const int64_t timeout = work->source->build_timeout ?: BUILD_TIMEOUT_DEFAULT;
    ProgressLine progress = { label, &work->log };
    const Workspace workspace = {
        .directory = work->folder,
        .owner = &work->owner,
        .signals = update->signals,
        .timeout = timeout,
        .cores = is_build ? (build_millicores(work) + 999) / 1000 : 0,
        .no_cache = work->no_cache,
        .log = { .buffer = &work->log,
                 .limit = (size_t) update->config.disk_log,
                 .keeps_end = true,
                 .receive = show_progress,
                 .context = &progress },
    };
    AUTO_FREE char *words = strv_join(command, " ");

    buffer_clear(&work->log);
    int r = is_build ? await_cores(work, label, time_monotonic() + timeout) : 0;
    if (r < 0)
        return r;
    if (update->stopped)
        return error_set(&work->error, -ECANCELED, "stopped by a signal");

    log_info("%s: running %s", label, words);
    buffer_printf(&work->log, "$ %s\n", words);
    /* Our own umask lets the state directory's group write, and would shut out the user who is to run the
     * result. */
    const mode_t mask = umask(022);
    r = workspace_run(&workspace, command, &work->error);
    (void) umask(mask);
    cli_progress(NULL);
    update->stopped |= r == -ECANCELED;

    AUTO_FREE char *last = last_line(&work->log);
    return r == -EIO ? error_set(&work->error, r, "%s: %s", work->error.message, last) : r;
}
