#include "worker-report.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "signature/excerpt.h"

#define WRITTEN_TO "Test unit written to "
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

enum {
    /* The report is the last thing in the log, and the longest are a tenth of this. */
    LOG_TAIL_SIZE = 512 * 1024,
    NAMES_REMEMBERED = 65536,
};

static int read_tail(int log, Buffer *tail) {
    struct stat st;
    if (fstat(log, &st) < 0 || lseek(log, MAX(0, st.st_size - LOG_TAIL_SIZE), SEEK_SET) < 0)
        return -EIO;
    return fd_read_all(log, 2 * (size_t) LOG_TAIL_SIZE, tail);
}

/* The path of the artifact that was saved last, or NULL. */
static char *artifact_path(const Buffer *log) {
    const char *const end = buffer_text(log) + log->size;
    const char *path = NULL;

    for (const char *at = buffer_text(log);
         (at = memmem(at, (size_t) (end - at), WRITTEN_TO, strlen(WRITTEN_TO)));)
        path = at += strlen(WRITTEN_TO);
    if (!path)
        return NULL;

    AUTO_FREE char *line = xstrndup(path, strcspn(path, "\n"));
    const char *name = path_basename(line);
    const size_t size = strlen(name);
    const bool plain = size > 0 && size < NAME_MAX && name[0] != '.' && strspn(name, NAME_CHARACTERS) == size;
    return plain && !strstr(name, "slow-unit-") ? TAKE(line) : NULL;
}

/* A worker that finds the same input again empties the file before it writes it, and a stop between the two
 * would lose the artifact. If it may not open the file, it just goes on. */
static void make_read_only(const char *artifact) {
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, artifact);
    struct stat st;
    if (fd >= 0 && fstat(fd, &st) == 0)
        (void) fchmod(fd, st.st_mode & (S_IRUSR | S_IRGRP | S_IROTH));
}

/* Workers find the same input again and again, long after the reader has removed its report. So we remember
 * the names in a table of hashes. A collision makes us forget a name, which only costs one needless
 * report. */
static bool is_new(const char *name) {
    static uint64_t hashes[NAMES_REMEMBERED];
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

    for (; *name; name++)
        hash = (hash ^ (unsigned char) *name) * UINT64_C(0x100000001b3);
    uint64_t *slot = &hashes[hash % NAMES_REMEMBERED];
    const bool new = *slot != hash;
    *slot = hash;
    return new;
}

void worker_report_save(int log, const char *directory) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *artifact = read_tail(log, &text) < 0 ? NULL : artifact_path(&text);
    if (!artifact)
        return;
    make_read_only(artifact);
    const char *name = path_basename(artifact);
    if (!is_new(name))
        return;

    AUTO_FREE char *path = path_join(directory, name);
    excerpt_finish(&text);
    /* The reader is another user, who has to remove the files. */
    if (mkdir(directory, 0777) == 0)
        (void) chmod(directory, 0777);
    if (access(path, F_OK) < 0)
        (void) file_replace(path, text.data, text.size, 0644);
}
