#include "scratch-run.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "process/child.h"
#include "runner/sandbox.h"
#include "state/layout.h"

bool scratch_run_open(Doctor *doctor, const Target *target, Run *ret_run) {
    AUTO_FREE char *nearest = directory_nearest(doctor->config.state);
    AUTO_FREE char *directory = xasprintf("%s/.doctor-XXXXXX", nearest);

    /* The state has its own check, and a sandbox can be tried anywhere. */
    if (runner_of(target)->runs_as_caller && directory_check(nearest) < 0)
        str_replace(&directory, xstrdup("/tmp/fuzz-doctor-XXXXXX"));
    if (!mkdtemp(directory)) {
        report(doctor, HEALTH_SKIPPED, NULL, "cannot write in %s", nearest);
        return false;
    }
    *ret_run = run_new(&doctor->config, target->name, xasprintf("doctor-%d", getpid()), TAKE(directory));
    ret_run->target = target;
    ret_run->engine = engine_of(target);
    ret_run->purpose = PURPOSE_FUZZ;
    return true;
}

void scratch_run_done(Run *run) {
    if (run->directory)
        (void) directory_remove(run->directory);
    run_done(run);
}

int scratch_run_confined(const Run *run, const Strv *command, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    CLEANUP(strv_done) Strv argv = { 0 }, writable = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };
    const Run confined = { .config = run->config, .target = run->target, .tool = *command };

    strv_take(&writable, path_join(run->directory, CAMPAIGN_ARTIFACTS));
    const int r = run_make_directory(tmp, error)
                      ?: run_make_directory(writable.items[0], error)
                      ?: sandbox_wrap(&confined, &writable, tmp, &argv, error);
    if (r < 0)
        return r;
    strv_extend(&argv, command);
    const int status = child_capture(&argv, MINUTE, &said, &said);
    if (status < 0)
        return error_set(error, status, "cannot run %s in the sandbox: %m", command->items[0]);
    /* The loader or a sanitizer may have had something to say before it. */
    AUTO_FREE char *prefix = xasprintf("%s: ", path_basename(command->items[0]));
    const char *text = strstr(buffer_text(&said), prefix) ?: buffer_text(&said);
    error_format(error, 0, "%.*s", (int) strcspn(text, "\n"), text);
    return status != 0;
}
