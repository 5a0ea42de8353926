#include "logfile.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "state/layout.h"

LogFile logfile_new(const char *state, int64_t campaign_id, int64_t cap) {
    return (LogFile){
        .path = layout_campaign(state, campaign_id, CAMPAIGN_LOG),
        .old_path = layout_campaign(state, campaign_id, CAMPAIGN_OLD_LOG),
        .cap = cap,
        .fd = -1,
    };
}

void logfile_write(LogFile *log, const char *data, size_t size) {
    const int64_t half = log->cap / 2;

    while (size > 0 && half > 0) {
        if (log->fd < 0) {
            log->fd = open(log->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0660);
            log->size = log->fd < 0 ? 0 : lseek(log->fd, 0, SEEK_END);
        }
        const size_t part = MIN(size, (size_t) MAX(half - log->size, 0));
        if (log->fd < 0 || fd_write_all(log->fd, data, part) < 0) {
            closep(&log->fd);
            return;
        }
        log->size += (int64_t) part;
        data += part;
        size -= part;
        if (size > 0) {
            closep(&log->fd);
            if (rename(log->path, log->old_path) < 0)
                return;
        }
    }
}

void logfile_done(LogFile *log) {
    closep(&log->fd);
    free(log->path);
    free(log->old_path);
}
