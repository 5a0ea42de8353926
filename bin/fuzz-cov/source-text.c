#include "source-text.h"

#include <fcntl.h>
#include <md5.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "checksums.h"

SourceEvidence source_evidence_read(const Results *results, const Module *module) {
    AUTO_FREE char *path = results_object(results, module);
    struct stat st;

    return (SourceEvidence){ checksums_read(path), stat(path, &st) < 0 ? 0 : st.st_mtim.tv_sec };
}

void source_evidence_done(SourceEvidence *evidence) {
    json_decref(evidence->checksums);
}

/* checksums is NULL if the build has none for the file. */
static SourceState try_file(const char *path, const json_t *checksums, int64_t built_at, size_t limit,
                            Buffer *text) {
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_CLOSE int fd = real ? file_open_regular(AT_FDCWD, real) : -1;
    char checksum[MD5_DIGEST_STRING_LENGTH];
    struct stat st;

    buffer_clear(text);
    const int r = fd < 0 || fstat(fd, &st) < 0 ? -ENOENT : fd_read_all(fd, limit, text);
    if (r < 0)
        return r == -EFBIG ? SOURCE_TOO_LARGE : SOURCE_MISSING;
    (void) MD5Data((const uint8_t *) buffer_text(text), text->size, checksum);
    const bool same =
        checksums ? json_object_get(checksums, checksum) != NULL : st.st_mtim.tv_sec <= built_at;
    return same ? SOURCE_KEPT : SOURCE_CHANGED;
}

SourceState source_text_find(const char *path, const SourceEvidence *evidence, const Strv *directories,
                             size_t limit, Buffer *text) {
    const json_t *checksums = json_object_get(evidence->checksums, path_basename(path));
    AUTO_FREE char *plain = path_join("/", path); /* with no ".." to climb out of a directory */
    SourceState best = try_file(path, checksums, evidence->built_at, limit, text);

    /* Without a checksum, a file further on that merely has the name is no better than the changed one. */
    for (const char *end = plain; end; end = strchr(end + 1, '/'))
        STRV_FOREACH (directory, directories) {
            if (best == SOURCE_KEPT || (best != SOURCE_MISSING && !checksums))
                return best;
            AUTO_FREE char *candidate = xasprintf("%s%s", directory, end);
            const SourceState state = try_file(candidate, checksums, evidence->built_at, limit, text);
            best = MAX(best, state);
        }
    return best;
}
