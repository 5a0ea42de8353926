#include "runner/tracer.h"

#include "base/text.h"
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

char *tracer_program(void) {
    return process_sibling("fuzz-trace");
}

char *tracer_line_buffer(void) {
    return process_sibling("../libexec/fuzzpipe/line-buffer.so");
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
        if (!env_get(env, "LD_PRELOAD"))
            env_set(env, "LD_PRELOAD", paths->line_buffer);
        return true;
    }
    return false;
}
