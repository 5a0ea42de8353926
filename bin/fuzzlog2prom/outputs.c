#include "outputs.h"

#include <poll.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "export.h"
#include "progress.h"
#include "state.h"

#define PUBLISH_INTERVAL SECOND

static bool prints_metrics(const Options *options) {
    return !options->output && !options->events && !options->tee;
}

Outputs outputs_new(const Options *options) {
    return (Outputs){
        .options = options,
        .metrics.path = options->output,
        .state.path = options->state,
        .live_line = prints_metrics(options) && cli_is_terminal(STDERR_FILENO),
        .published = time_monotonic() - PUBLISH_INTERVAL,
    };
}

void outputs_done(Outputs *outputs) {
    free(outputs->metrics.contents);
    free(outputs->state.contents);
}

/* Renaming over /dev/null or /dev/stdout would do harm, if it were allowed. */
static int replace_regular(const char *path, const char *contents) {
    struct stat st;
    if (lstat(path, &st) == 0 && !S_ISREG(st.st_mode))
        return S_ISDIR(st.st_mode) ? -EISDIR : -EBADFD;
    return file_replace(path, contents, strlen(contents), 0644);
}

/* Takes contents. Returns whether it tried to write. */
static bool update_file(OutputFile *file, char *contents, bool refresh) {
    const bool due = refresh || file->error < 0 || !file->contents || !streq(file->contents, contents);
    str_replace(&file->contents, contents);
    if (!due)
        return false;

    const int r = replace_regular(file->path, contents);
    if (r < 0 && r != file->error)
        log_warning("cannot write %s: %s; reading goes on", file->path,
                    r == -EBADFD ? "Not a regular file" : strerror(-r));
    else if (r == 0 && file->error < 0)
        log_info("%s is written again", file->path);
    file->error = r;
    return true;
}

static void write_stdout(Outputs *outputs, const char *data, size_t size) {
    while (size > 0 && outputs->stdout_error == 0) {
        const ssize_t n = write(STDOUT_FILENO, data, size);
        if (n >= 0) {
            data += n;
            size -= (size_t) n;
        } else if (errno == EAGAIN) /* whoever shares the terminal has made it non-blocking */
            (void) poll(&(struct pollfd){ .fd = STDOUT_FILENO, .events = POLLOUT }, 1, -1);
        else if (errno != EINTR) {
            outputs->stdout_error = negative_errno();
            log_error("cannot write the output: %s", strerror(-outputs->stdout_error));
        }
    }
}

static bool write_events(Outputs *outputs, LogReader *reader) {
    const bool any = reader->events.size > 0;
    write_stdout(outputs, reader->events.data, reader->events.size);
    buffer_clear(&reader->events);
    return any;
}

static bool save_state(Outputs *outputs, const LogReader *reader) {
    return outputs->state.path && update_file(&outputs->state, log_state_save(reader), false);
}

void outputs_pass(Outputs *outputs, LogReader *reader, const char *data, size_t size) {
    if (outputs->options->tee)
        write_stdout(outputs, data, size);
    /* Events go out before the state is saved: the input that ended an attempt cannot be read again, so a
     * kill in between must not lose its event. */
    if (write_events(outputs, reader))
        (void) save_state(outputs, reader);
}

static char *format_metrics(const Options *options, const LogReader *reader) {
    Buffer text = { 0 };
    export_metrics(&reader->fuzzers, options->prefix, &options->labels, &text);
    return buffer_take(&text);
}

/* Returns whether there was anything new. The state is saved first, so that no counter falls after
 * a restart. */
static bool publish(Outputs *outputs, LogReader *reader, bool refresh) {
    const Options *options = outputs->options;
    bool changed = save_state(outputs, reader);
    /* On a full disk the metrics wait for the state. Any other error may be permanent, so they go ahead. */
    const bool state_lags = outputs->state.error == -ENOSPC || outputs->state.error == -EDQUOT;

    if (outputs->metrics.path && !state_lags && (reader->marked || !options->marks))
        changed |= update_file(&outputs->metrics, format_metrics(options, reader), refresh);
    for (size_t i = 0; i < reader->fuzzers.count; i++)
        if (reader->fuzzers.items[i]->origin.campaign_id >= 0 || !options->marks)
            export_status_event(reader->fuzzers.items[i], time_now());
    return write_events(outputs, reader) || changed;
}

void outputs_publish(Outputs *outputs, LogReader *reader, int64_t now) {
    const int64_t since = now - outputs->published;
    if (since >= PUBLISH_INTERVAL && publish(outputs, reader, since >= HEARTBEAT))
        outputs->published = now;
    if (outputs->live_line) {
        AUTO_FREE char *line = progress_format(&reader->fuzzers);
        cli_progress(line);
    }
}

bool outputs_finish(Outputs *outputs, LogReader *reader) {
    (void) publish(outputs, reader, true);
    cli_progress(NULL);
    if (prints_metrics(outputs->options)) {
        AUTO_FREE char *text = format_metrics(outputs->options, reader);
        write_stdout(outputs, text, strlen(text));
    }
    return outputs->metrics.error == 0 && outputs->state.error == 0 && outputs->stdout_error == 0;
}
