/* Reading a campaign's engine.log while its launcher writes and rotates it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/error.h"

typedef struct CampaignLog {
    char *path;
    char *old_path;
    int fd;       /* -1 while there is no log */
    int64_t file; /* tells that file from others that have had its name */
    int64_t offset;
} CampaignLog;

#define CAMPAIGN_LOG_INIT                                                                                    \
    { .fd = -1 }

/* At the start of all that is kept, which may be nothing yet. */
int campaign_log_open(const char *state, int64_t campaign_id, CampaignLog *log, Error *error);
void campaign_log_done(CampaignLog *log);

/* Returns how many bytes it has read: 0 if there is no more for now. */
size_t campaign_log_read(CampaignLog *log, char *data, size_t size);

/* Each moves a log that has just been opened: to the start of its last lines, or to a file and an
 * offset at which a reader once was. If that file has been rotated away, it stays where it is. */
void campaign_log_seek_tail(CampaignLog *log, int64_t lines);
void campaign_log_seek(CampaignLog *log, int64_t file, int64_t offset);
