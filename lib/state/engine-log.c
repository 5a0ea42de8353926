#include "state/engine-log.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/quantity.h"
#include "state/layout.h"

/* Inodes are soon used again as the log rotates, so the time of creation is part of the identity. */
static int64_t file_identity(int dir_fd, const char *path) {
    struct statx st = { 0 };
    if (statx(dir_fd, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &st) < 0)
        return ABSENT;
    const uint64_t born = (uint64_t) st.stx_btime.tv_sec * 1000000000 + st.stx_btime.tv_nsec;
    return (int64_t) ((st.stx_ino + (st.stx_mask & STATX_BTIME ? born : 0)) & INT64_MAX);
}

static int switch_to(CampaignLog *log, const char *path) {
    const int fd = file_open_regular(AT_FDCWD, path);
    if (fd < 0)
        return fd;
    closep(&log->fd);
    log->fd = fd;
    log->file = file_identity(fd, "");
    log->offset = 0;
    return 0;
}

int campaign_log_open(const char *state, int64_t campaign_id, CampaignLog *log, Error *error) {
    *log = (CampaignLog){ .path = layout_campaign(state, campaign_id, CAMPAIGN_LOG),
                          .old_path = layout_campaign(state, campaign_id, CAMPAIGN_OLD_LOG),
                          .fd = -1,
                          .file = ABSENT };
    const char *path = access(log->old_path, F_OK) == 0 ? log->old_path : log->path;
    const int r = switch_to(log, path);
    return r < 0 && r != -ENOENT ? error_set(error, r, "cannot read %s: %m", path) : 0;
}

void campaign_log_done(CampaignLog *log) {
    free(log->path);
    free(log->old_path);
    closep(&log->fd);
}

static size_t read_more(CampaignLog *log, char *data, size_t size) {
    const ssize_t n = log->fd < 0 ? 0 : pread(log->fd, data, size, log->offset);
    log->offset += MAX(n, 0);
    return (size_t) MAX(n, 0);
}

size_t campaign_log_read(CampaignLog *log, char *data, size_t size) {
    /* Look before reading: only a file that was already rotated away is sure to have been read to its end. */
    const int64_t current = file_identity(AT_FDCWD, log->path);
    const size_t n = read_more(log, data, size);
    if (n > 0 || current == ABSENT || current == log->file)
        return n;

    const int64_t old = file_identity(AT_FDCWD, log->old_path);
    const char *next = old == ABSENT || old == log->file ? log->path : log->old_path;
    return switch_to(log, next) < 0 ? 0 : read_more(log, data, size);
}

/* Moves back from the end of the file by up to *lines lines, and subtracts those that it passed from *lines.
 * is_last says that the file ends the log, so that its final newline starts no line. */
static void step_back(CampaignLog *log, int64_t *lines, bool is_last) {
    char chunk[16384];
    int64_t end = lseek(log->fd, 0, SEEK_END) - is_last;

    for (log->offset = 0; end > 0;) {
        const int64_t size = MIN(end, (int64_t) sizeof chunk);
        end -= size;
        for (ssize_t at = pread(log->fd, chunk, (size_t) size, end); at > 0; at--)
            if (chunk[at - 1] == '\n' && --*lines == 0) {
                log->offset = end + at;
                return;
            }
    }
}

void campaign_log_seek_tail(CampaignLog *log, int64_t lines) {
    (void) switch_to(log, log->path);
    const bool is_empty = lseek(log->fd, 0, SEEK_END) <= 0;
    step_back(log, &lines, true);
    if (lines > 0 && file_identity(AT_FDCWD, log->old_path) != log->file &&
        switch_to(log, log->old_path) == 0)
        step_back(log, &lines, is_empty);
}

void campaign_log_seek(CampaignLog *log, int64_t file, int64_t offset) {
    if (file_identity(AT_FDCWD, log->path) == file)
        (void) switch_to(log, log->path);
    if (log->file == file)
        log->offset = offset;
}
