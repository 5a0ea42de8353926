#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/splitter.h"
#include "campaign/layout.h"
#include "cli/output.h"
#include "verbs.h"

#define FOLLOW_INTERVAL (200 * MSEC)

typedef struct Reader {
    char *path;
    int fd;
    bool on_terminal; /* which gets no control characters; anything else gets the very bytes */
    Splitter lines;
} Reader;

static void reader_done(Reader *reader) {
    free(reader->path);
    closep(&reader->fd);
    splitter_done(&reader->lines);
}

static void copy_rest(Reader *reader, int fd) {
    char chunk[32768];
    Line line;

    for (ssize_t n; fd >= 0 && !ferror(stdout) && (n = read(fd, chunk, sizeof chunk)) > 0;) {
        const char *data = chunk;
        size_t size = (size_t) n;
        if (!reader->on_terminal)
            (void) fwrite(data, 1, size, stdout);
        while (reader->on_terminal && splitter_next(&reader->lines, &data, &size, &line))
            output_foreign("", line.text);
    }
    (void) fflush(stdout);
}

static bool is_same_file(int a, int b) {
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_ino == second.st_ino;
}

/* The file may have been rotated away since the last call. */
static void copy_news(Reader *reader) {
    AUTO_CLOSE int current = open(reader->path, O_RDONLY | O_CLOEXEC);
    copy_rest(reader, reader->fd);
    if (current >= 0 && !is_same_file(current, reader->fd)) {
        closep(&reader->fd);
        reader->fd = take_fd(&current);
        copy_rest(reader, reader->fd);
    }
}

int verb_logs(Call *call) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(reader_done) Reader reader = { .fd = -1,
                                           .on_terminal = isatty(STDOUT_FILENO),
                                           .lines.limit = 64 * KIB };
    Line line;

    if (call->arguments.count != 1)
        return cli_usage("logs takes a campaign's id, or a target");
    const int status = call_open(call, DB_READ);
    if (status != EXIT_SUCCESS)
        return status;
    if (campaign_get_by_word(call->control.db, call->arguments.items[0], &campaign) < 0)
        return call_fail(call);

    AUTO_FREE char *old_path = layout_campaign(call->config.state, campaign.id, CAMPAIGN_OLD_LOG);
    reader.path = layout_campaign(call->config.state, campaign.id, CAMPAIGN_LOG);
    reader.fd = open(old_path, O_RDONLY | O_CLOEXEC);
    if (reader.fd < 0 && errno != ENOENT)
        return cli_fail(EXIT_FAILURE, "cannot read %s: %m", old_path);
    for (copy_news(&reader); call->follow && !state_is_final(campaign.state) && !ferror(stdout);
         copy_news(&reader)) {
        time_sleep(FOLLOW_INTERVAL);
        if (campaign_get(call->control.db, campaign.id, &campaign) < 0)
            return call_fail(call);
    }
    if (splitter_finish(&reader.lines, &line))
        output_foreign("", line.text);
    if (reader.fd < 0)
        log_info("campaign %" PRId64 " has no log: %s", campaign.id,
                 campaign.started_at == ABSENT ? "its engine has printed nothing" : "it was pruned");
    return EXIT_SUCCESS;
}
