#include "runner/tracer.h"

#include <unistd.h>

#include "base/text.h"
#include "process/sanitizers.h"

/* A script may fork although its command does not show that. Another engine may have libFuzzer inside, and
 * then forks if it is given -fork=. */
static bool may_fork(const Run *run) {
    if (run->engine->forks_workers)
        return run->setup.workers != 0;
    STRV_FOREACH (word, &run->setup.command)
        if (strstr(word, "-fork="))
            return true;
    return false;
}

char *tracer_program(void) {
    return process_sibling("fuzz-trace");
}

char *tracer_line_buffer(void) {
    return process_sibling("line-buffer.so");
}

/* Preloads the library that makes workers flush each line. A campaign can do without it, but triage then
 * needs more replays. */
static void buffer_by_line(Run *run, const char *library) {
    AUTO_FREE char *installed = tracer_line_buffer();
    Strv *env = &run->setup.env;

    if (env_get(env, "LD_PRELOAD"))
        return;
    if (access(installed, R_OK) < 0) {
        strv_addf(&run->warnings, "reports will lack unflushed output: cannot read %s: %m", installed);
    } else if (strpbrk(library, " :")) {
        strv_addf(&run->warnings, "reports will lack unflushed output: LD_PRELOAD cannot name '%s'", library);
    } else {
        run->line_buffer = TAKE(installed);
        env_set(env, "LD_PRELOAD", library);
        /* The library sets this too, for a script that replaces the variable. */
        sanitizer_prepend(env, "ASAN_OPTIONS", "verify_asan_link_order=0");
    }
}

bool tracer_set_up(Run *run, const TracerPaths *paths) {
    Strv *env = &run->setup.env;

    /* A tool runs the target in a way of its own. */
    if (run->tool.count > 0)
        return false;
    if (purpose_is_replay(run->purpose))
        sanitizers_halt_replay(env);
    else
        sanitizers_halt(env);

    if (run->purpose == PURPOSE_REPLAY && !run->untraced) {
        strv_add_all(&run->tracer, paths->program, "replay", "--");
    } else if (run->purpose == PURPOSE_FUZZ && may_fork(run)) {
        strv_add_all(&run->tracer, paths->program, "workers", paths->reports, "--");
        buffer_by_line(run, paths->line_buffer);
        return true;
    }
    return false;
}
