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

SourceSearch source_search_new(const SourceMap *source, const Strv *directories) {
    json_t *owners = must_have(json_object());

    for (SourceFile file = { 0 }; source_map_next_file(source, &file);) {
        AUTO_FREE char *plain = path_join("/", file.path);
        AUTO_JSON json_t *owner = must_have(json_string_nocheck(plain));
        for (const char *end = plain; end; end = strchr(end + 1, '/'))
            if (!json_object_get(owners, end) || strlen(plain) < strlen(json_get_text(owners, end)))
                (void) json_object_set_nocheck(owners, end, owner);
    }
    return (SourceSearch){ directories, owners };
}

void source_search_done(SourceSearch *search) {
    json_decref(search->owners);
}

static bool has_lines_of(const Buffer *text, const SourceFile *file) {
    size_t count = 1;
    for (size_t i = 0; i + 1 < text->size; i++)
        count += text->data[i] == '\n';
    return count >= file->sites_end[-1].line;
}

SourceState source_text_find(const SourceFile *file, const SourceEvidence *evidence,
                             const SourceSearch *search, size_t limit, Buffer *text) {
    AUTO_FREE char *plain = path_join("/", file->path); /* with no ".." to climb out of a directory */
    const json_t *checksums = json_object_get(evidence->checksums, plain);
    SourceState best = try_file(file->path, checksums, evidence->built_at, limit, text);

    /* Without a checksum, a file further on that merely has the name is no better than the changed one. */
    for (const char *end = plain; end; end = strchr(end + 1, '/'))
        STRV_FOREACH (directory, search->directories) {
            if (best == SOURCE_KEPT || (best != SOURCE_MISSING && !checksums))
                return best;
            AUTO_FREE char *candidate = xasprintf("%s%s", directory, end);
            const SourceState state = try_file(candidate, checksums, evidence->built_at, limit, text);
            const bool is_proven = checksums && state == SOURCE_KEPT;
            const bool is_likely = streq_or_null(json_get_text(search->owners, end), plain) &&
                                   (state != SOURCE_KEPT || has_lines_of(text, file));
            if (is_proven || is_likely)
                best = MAX(best, state);
        }
    return best;
}
