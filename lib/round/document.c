#include "round/document.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/input.h"

int document_parse(const char *data, size_t size, json_t **ret_document, Error *error) {
    AUTO_FREE char *text = NULL;
    json_error_t problem;

    if (input_decode(data, size, &text) < 0)
        return error_set(error, -EINVAL, "it is not text; name a JSON file");
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!document)
        return error_set(error, -EINVAL, "line %d is not JSON (%s); restore the file, or make it again",
                         problem.line, problem.text);
    *ret_document = document;
    return 0;
}

int document_read(const char *path, size_t limit, DocumentCheck *check, json_t **ret_document, Error *error) {
    CLEANUP(buffer_done) Buffer data = { 0 };
    AUTO_JSON json_t *document = NULL;
    struct stat st;

    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &st) < 0)
        return input_error(error, negative_errno(), path);
    if (!S_ISREG(st.st_mode))
        return error_set(error, -EBADFD, "%s is not a regular file; name a JSON file", path);
    int r = (uint64_t) st.st_size > limit ? -EFBIG : fd_read_all(fd, limit, &data);
    if (r == -EFBIG)
        return error_set(error, r, "%s is larger than %s, the most that such a file may be", path,
                         format_size((int64_t) limit).text);
    if (r < 0)
        return input_error(error, r, path);

    r = document_parse(buffer_text(&data), data.size, &document, error);
    if (r == 0 && check)
        r = check(document, error);
    if (r < 0)
        return error_set(error, r, "%s: %s", path, error->message);
    *ret_document = TAKE(document);
    return 0;
}

int document_write(const char *path, size_t limit, const json_t *document, Error *error) {
    AUTO_FREE char *text = must_have(json_dumps(document, JSON_INDENT(1)));
    AUTO_FREE char *temporary = xasprintf("%s.new", path);
    const size_t size = strlen(text) + 1;

    if (size > limit)
        return error_set(error, -EFBIG, "%s would be %s, and may be at most %s", path,
                         format_size((int64_t) size).text, format_size((int64_t) limit).text);
    text[size - 1] = '\n';

    /* file_replace() syncs nothing, so the contents reach the disk under another name first. */
    int r = file_replace(temporary, text, size, 0644) ?: file_sync(temporary);
    if (r == 0)
        r = rename(temporary, path) < 0 ? negative_errno() : file_sync(path);
    if (r < 0) {
        (void) unlink(temporary);
        return error_set(error, r, "cannot write %s: %m", path);
    }
    return 0;
}
