/* One of a project's own commands, within the budget, and with its output in the log. */
#include <sys/stat.h>

#include "base/text.h"
#include "budget/claim.h"
#include "build/workspace.h"
#include "update.h"

/* The claim lasts until the source is done, so that campaigns do not come and go between its targets. */
static int await_cores(SourceWork *work, const char *label) {
    Update *update = work->update;
    Claim claim = { &update->config, update->db, update->signals, update->claim };

    const int r = claim_await(&claim, work->source, label, &work->error);
    update->claim = claim.fd;
    update->stopped |= r == -ECANCELED;
    return r;
}

typedef struct ProgressLine {
    const char *label;
    const Buffer *log;
} ProgressLine;

static void show_progress(void *context, const char *data, size_t size) {
    const ProgressLine *progress = context;

    (void) data, (void) size;
    if (cli_is_terminal(STDERR_FILENO)) {
        AUTO_FREE char *last = workspace_last_line(progress->log),
                       *line = xasprintf("%s: %s", progress->label, last);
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
        .cores = is_build ? claim_cores(&update->config, work->source) : 0,
        .no_cache = work->no_cache,
        .log = { .buffer = &work->log,
                 .limit = (size_t) update->config.disk_log,
                 .keeps_end = true,
                 .receive = show_progress,
                 .context = &progress },
    };
    AUTO_FREE char *words = strv_join(command, " ");

    buffer_clear(&work->log);
    int r = is_build ? await_cores(work, label) : 0;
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

    AUTO_FREE char *last = workspace_last_line(&work->log);
    return r == -EIO ? error_set(&work->error, r, "%s: %s", work->error.message, last) : r;
}
