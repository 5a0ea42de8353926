#include "ledger.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/cli.h"
#include "lodestar.h"
#include "round/document.h"

/* A file that is missing, or is Lodestar's legacy array, reads as one with no rounds. The rows of that array
 * belong to no round, so ledger_add() only saves a copy of them. */
static int load(const char *path, json_t **ret_document, bool *ret_legacy, Error *error) {
    AUTO_JSON json_t *document = NULL;

    const int r = document_read(path, ROUNDS_SIZE_MAX, NULL, &document, error);
    *ret_legacy = lodestar_is_legacy(document);
    if (r == -ENOENT || *ret_legacy) {
        *ret_document = round_document_new();
        return json_object_set_new(*ret_document, "rounds", json_array()) < 0 ? -ENOMEM : 0;
    }
    if (r < 0)
        return r;
    if (rounds_check(document, error) < 0)
        return error_set(error, -EINVAL, "%s: %s", path, error->message);
    *ret_document = TAKE(document);
    return 0;
}

int ledger_check(const char *path, Error *error) {
    AUTO_JSON json_t *document = NULL;
    bool legacy;
    return load(path, &document, &legacy, error);
}

static int keep_legacy(const char *path, Error *error) {
    AUTO_FREE char *copy = xasprintf("%s.legacy", path);
    CLEANUP(buffer_done) Buffer data = { 0 };

    int r = file_read(path, ROUNDS_SIZE_MAX, &data);
    if (r == 0)
        r = file_replace(copy, data.data, data.size, 0644);
    if (r == 0)
        r = file_sync(copy);
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", copy);
    log_info("%s is Lodestar's legacy array, whose rows belong to no round; it is kept as %s", path, copy);
    return 0;
}

/* Locks the file's directory. The file itself gets replaced, and a lock file beside it would litter a
 * checkout. On NFS, this lock works only within one host. */
static int lock_parent(const char *path, Error *error) {
    AUTO_FREE char *parent = path_dirname(path);

    const int r = directory_make(parent, 0777);
    if (r < 0)
        return error_set(error, r, "cannot make %s: %m", parent);
    AUTO_CLOSE int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
        return error_set(error, negative_errno(), "cannot lock %s: %m", parent);
    return take_fd(&fd);
}

int ledger_add(const char *path, const json_t *rounds, int64_t keep, Error *error) {
    /* If path is a link, replace the file that it points to, and not the link. */
    AUTO_FREE char *real = realpath(path, NULL) ?: path_absolute(path);
    AUTO_JSON json_t *document = NULL;
    bool legacy = false;

    AUTO_CLOSE int lock = lock_parent(real, error);
    int r = lock < 0 ? lock : load(real, &document, &legacy, error);
    if (r < 0)
        return r;
    for (size_t i = 0; i < json_array_size(rounds); i++) {
        json_t *round = json_array_get(rounds, i);
        if (!rounds_add(json_object_get(document, "rounds"), round, keep))
            log_warning("round %" PRId64 " is left out, since %s has %" PRId64
                        " later ones; raise --keep to have it",
                        json_get_count(round, "id"), path, keep);
    }
    r = legacy ? keep_legacy(real, error) : 0;
    r = r ?: document_write(real, ROUNDS_SIZE_MAX, document, error);
    return r == -EFBIG ? error_set(error, r, "%s; lower --keep", error->message) : r;
}
