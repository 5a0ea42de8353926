#include "runner/tracer.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "campaign/layout.h"
#include "process/sanitizers.h"

/* A script may fork without showing it, and another engine may have libFuzzer inside. */
static bool may_fork(const Run *run) {
    if (run->engine == &libfuzzer_engine)
        return run->setup.workers != 0;
    STRV_FOREACH (word, &run->setup.command)
        if (strstr(word, "-fork="))
            return true;
    return false;
}

/* We make it, since triage could not empty a directory that a container's root had made. Whoever may write
 * an artifact may write a report. The target may have left anything under that name. */
static int make_reports_directory(const Run *run, Error *error) {
    AUTO_FREE char *artifacts = path_join(run->directory, CAMPAIGN_ARTIFACTS);
    AUTO_FREE char *path = path_join(run->directory, CAMPAIGN_REPORTS);
    struct stat parent;

    (void) unlink(path);
    if (mkdir(path, 0770) < 0 && errno == ENOSPC)
        return error_set(error, -EAGAIN, "cannot make %s: the disk is full", path);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || stat(artifacts, &parent) < 0)
        return error_set(error, negative_errno(), "cannot make %s: %m", path);
    (void) fchmod(fd, parent.st_mode & ALLPERMS);
    return 0;
}

int tracer_set_up(Run *run, const char *program, const char *artifacts, Error *error) {
    Strv *env = &run->setup.env;

    /* A tool runs the target in a way of its own. */
    if (run->tool.count > 0)
        return 0;
    if (purpose_is_replay(run->purpose))
        sanitizers_halt_replay(env);
    else
        sanitizers_halt(env);

    if (run->purpose == PURPOSE_REPLAY && !run->untraced) {
        strv_add_all(&run->tracer, program, "replay", "--");
    } else if (run->purpose == PURPOSE_FUZZ && may_fork(run)) {
        AUTO_FREE char *reports = path_join(artifacts, path_basename(CAMPAIGN_REPORTS));
        strv_add_all(&run->tracer, program, "workers", reports, "--");
        return make_reports_directory(run, error);
    }
    return 0;
}
