#include "modules.h"

#include "base/text.h"

#define NO_SUCH_KEY "no-such-module"

enum {
    /* A container may fail to start by chance, which must not make a module look silent. */
    START_TRIES = 2
};

void modules_done(Modules *modules) {
    strv_done(&modules->keys);
}

void module_run_done(ModuleRun *run) {
    free(run->name);
    free(run->failure);
    transcript_done(&run->transcript);
    signature_done(&run->signature);
    *run = (ModuleRun){ 0 };
}

static int try_keys(const Modules *modules, const char *keys, const Strv *inputs, RunLimits limits,
                    ModuleRun *run, Error *error) {
    const Strv *dialect = &modules->options->dialect;
    CLEANUP(strv_done) Strv env = { 0 };
    CLEANUP(input_run_done) InputRun result = { 0 };

    module_run_done(run);
    transcript_init(&run->transcript, dialect);
    env_put(&env, dialect_get(dialect, DIALECT_LOG));
    env_set(&env, dialect_get(dialect, DIALECT_VARIABLE), keys);
    limits.skips_stack = true;

    const Invocation invocation = { inputs, &env, &run->transcript };
    const int r = run_invoke(modules->options, modules->signals, &invocation, limits, &result, error);
    run->outcome = r < 0 ? OUTCOME_FAILED : result.outcome;
    if (run->outcome == OUTCOME_FAILED)
        run->failure = xstrdup(r < 0 ? error->message : result.signature.title);
    run->name = xstrdup(run->transcript.loaded.count > 0 ? run->transcript.loaded.items[0] : keys);
    run->signature = result.signature;
    result.signature = (Signature){ 0 };
    return r;
}

int modules_run(const Modules *modules, const char *keys, const Strv *inputs, RunLimits limits,
                ModuleRun *run, Error *error) {
    int r = -ENOEXEC;
    for (int tries = 0; tries < START_TRIES && r == -ENOEXEC; tries++)
        r = try_keys(modules, keys, inputs, limits, run, error);
    return r == -ENOEXEC ? 0 : r;
}

int modules_find_keys(Modules *modules, const char *input, RunLimits limits, Error *error) {
    const char *given = dialect_get(&modules->options->dialect, DIALECT_MODULES);
    CLEANUP(strv_done) Strv inputs = { 0 };
    CLEANUP(module_run_done) ModuleRun refusal = { 0 };

    if (modules->keys_known)
        return 0;
    if (given) {
        module_list_split(given, &modules->keys);
        modules->keys_known = true;
        return 0;
    }

    strv_add(&inputs, input);
    const int r = try_keys(modules, NO_SUCH_KEY, &inputs, limits, &refusal, error);
    if (r < 0 && r != -ENOEXEC)
        return r;
    if (refusal.transcript.compiled.count > MODULES_MAX)
        return error_set(error, -E2BIG, "it has more than %d modules; choose among them", MODULES_MAX);
    strv_extend(&modules->keys, &refusal.transcript.compiled);
    modules->keys_known = modules->keys.count > 0 || refusal.outcome != OUTCOME_INCONCLUSIVE;
    return 0;
}
