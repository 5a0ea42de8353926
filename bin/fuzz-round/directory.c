#include "directory.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "planned.h"
#include "round/document.h"

/* This file also marks the directory as a round's, and so as safe to clear. */
#define LOCK "round.lock"

int round_fail(int r, const Error *error) {
    return cli_fail(r == -EAGAIN ? EXIT_AGAIN : EXIT_FAILURE, "%s", error->message);
}

int lock_take(const char *path, int operation, Error *error) {
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, operation)) < 0)
        return error_set(error, negative_errno(), "cannot lock %s: %m", path);
    return take_fd(&fd);
}

static int lock_directory(const char *directory, int operation, Error *error) {
    AUTO_FREE char *path = path_join(directory, LOCK);
    const int fd = lock_take(path, operation | LOCK_NB, error);
    if (fd == -EAGAIN)
        return error_set(error, fd,
                         "another fuzz-round is at work in %s; wait for it, or name another directory",
                         directory);
    return fd;
}

static bool is_empty(const char *directory) {
    CLEANUP(strv_done) Strv names = { 0 };
    return directory_list(directory, &names) == 0 && names.count == 0;
}

int directory_begin(const char *directory, Error *error) {
    AUTO_FREE char *lock = path_join(directory, LOCK);

    const int r = directory_make(directory, 0777);
    if (r < 0)
        return error_set(error, r, "cannot make %s: %m", directory);
    if (!input_exists(lock) && !is_empty(directory))
        return error_set(error, -EEXIST, "%s is neither empty nor an earlier round's; name a new directory",
                         directory);
    return lock_directory(directory, LOCK_EX, error);
}

int directory_set_plan(const char *directory, const json_t *plan, Error *error) {
    static const char *const earlier[] = { DIRECTORY_PLAN, DIRECTORY_RESULTS, DIRECTORY_WORK };
    AUTO_FREE char *plan_path = path_join(directory, DIRECTORY_PLAN);

    for (size_t i = 0; i < ARRAY_SIZE(earlier); i++) {
        AUTO_FREE char *path = path_join(directory, earlier[i]);
        const int r = directory_remove(path);
        if (r < 0)
            return error_set(error, r, "cannot remove %s: %m", path);
    }
    return document_write(plan_path, ROUND_FILE_SIZE_MAX, plan, error);
}

int directory_join(const char *directory, json_t **ret_plan, Error *error) {
    AUTO_FREE char *path = path_join(directory, DIRECTORY_PLAN);

    if (!input_exists(path))
        return error_set(error, -ENOENT, "%s has no " DIRECTORY_PLAN "; begin with 'fuzz-round plan'",
                         directory);
    AUTO_CLOSE int lock = lock_directory(directory, LOCK_SH, error);
    const int r =
        lock < 0 ? lock : document_read(path, ROUND_FILE_SIZE_MAX, round_plan_check, ret_plan, error);
    return r < 0 ? r : take_fd(&lock);
}
