#include "substitute.h"

#include "base/path.h"
#include "base/text.h"
#include "target/native.h"
#include "target/probe.h"
#include "target/runners.h"
#include "target/sanitizers.h"

/* A replayer that was built beside the old program has its like beside the new one. If not, the new program
 * itself is the one that runs an input. */
static void substitute_replayer(Target *target, const char *old, const char *program) {
    AUTO_FREE char *old_folder = path_dirname(old), *folder = path_dirname(program);
    const char *replayer = target->replayer.items[0];
    const char *name = streq(replayer, old) ? NULL : path_below(replayer, old_folder);
    AUTO_FREE char *beside = name ? path_join(folder, name) : NULL;

    str_replace(&target->replayer.items[0],
                beside && access(beside, X_OK) == 0 ? TAKE(beside) : xstrdup(program));
}

/* A program may have libFuzzer's entry point without libFuzzer. What a wrapper script runs cannot be seen. */
static bool takes_libfuzzer_flags(const char *program) {
    return probe_has_word(program, "artifact_prefix", false) ||
           (probe_file(program) == PROBE_FUZZER && sanitizers_of_program(program) == SANITIZER_UNKNOWN);
}

static void make_native(Target *target, const char *program) {
    target->runner = RUNNER_NATIVE;
    strv_done(&target->command);
    strv_add(&target->command, program);
    str_replace(&target->directory, path_absolute("."));
}

int target_substitute(Target *target, const char *program, Error *error) {
    const int r = native_check_program(program, error);
    if (r < 0)
        return r;

    AUTO_FREE char *old = xstrdup(target_program(target));
    /* Anything that is not known to be a libFuzzer program, such as a script, may stand for itself. */
    const bool had_libfuzzer = !old || access(old, F_OK) < 0 || probe_file(old) != PROBE_OTHER;
    str_replace(&target->problem, NULL);
    if (old)
        str_replace(&target->command.items[0], xstrdup(program));
    else
        make_native(target, program);
    if (!target->directory || access(target->directory, F_OK) < 0)
        str_replace(&target->directory, path_dirname(program));

    if (old && target->replayer.count > 0)
        substitute_replayer(target, old, program);
    else if (engine_traits(target->engine)->is_in_program && had_libfuzzer &&
             !takes_libfuzzer_flags(program)) {
        /* A build with a main() of its own would take libFuzzer's flags for files. */
        target->engine = ENGINE_COMMAND;
        strv_add(&target->replayer, program);
    }
    return 0;
}
