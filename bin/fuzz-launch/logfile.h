/* The engine's output on disk, in two files that together stay under a cap. The newer half of
 * that is always there, so the report with which an engine ends stays whole. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct LogFile {
    char *path;
    char *old_path;
    int64_t cap;
    int fd;
    int64_t size;
} LogFile;

LogFile logfile_new(const char *state, int64_t campaign_id, int64_t cap);

/* What cannot be written is lost: a full disk must not stop the engine. */
void logfile_write(LogFile *log, const char *data, size_t size);
void logfile_done(LogFile *log);
