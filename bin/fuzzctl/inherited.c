#include "inherited.h"

#include <fnmatch.h>

#include "base/text.h"
#include "process/secrets.h"
#include "target/probe.h"

/* These describe the session, or are ours. */
#define OF_SESSION                                                                                           \
    "@(PATH|HOME|PWD|OLDPWD|USER|LOGNAME|SHELL|SHLVL|TERM|COLUMNS|LINES|LANG|LC_*|TZ|TMP|TMPDIR|TEMP|XDG_*|" \
    "DISPLAY|HOSTNAME|_|FUZZPIPE_*|LLVM_SYMBOLIZER_*)"

/* These are read by the loader, a runtime or an interpreter, which need not be in the program's own file. */
#define OF_RUNTIMES "@(LD_LIBRARY_PATH|LD_PRELOAD|PYTHONPATH|CLASSPATH|NODE_PATH|FUZZ*|LIBFUZZ_*)"

enum {
    /* Any program holds a shorter one by chance. */
    NAME_SIZE_MIN = 3
};

bool variable_is_of_session(const char *name) {
    return fnmatch(OF_SESSION, name, FNM_EXTMATCH) == 0;
}

void inherited_variables(const char *program, const Strv *given, Strv *env) {
    for (char **assignment = environ; *assignment; assignment++) {
        AUTO_FREE char *name = xstrndup(*assignment, strcspn(*assignment, "="));

        if (!getenv(name) || env_get(given, name) || env_get(env, name) || !variable_is_public(*assignment) ||
            variable_is_of_session(name))
            continue;
        if (fnmatch(OF_RUNTIMES, name, FNM_EXTMATCH) == 0 ||
            (strlen(name) >= NAME_SIZE_MIN && probe_has_word(program, name, true)))
            env_put(env, *assignment);
    }
}
