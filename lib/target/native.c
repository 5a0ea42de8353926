#include "target/native.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/beside.h"
#include "target/probe.h"

/* 0, -EISDIR for anything but a file, -ENOEXEC without an execute bit, or why it is out of reach. */
static int program_check(const char *path) {
    struct stat st;
    if (stat(path, &st) < 0)
        return negative_errno();
    if (!S_ISREG(st.st_mode))
        return -EISDIR;
    if (!(st.st_mode & 0111))
        return -ENOEXEC;
    return faccessat(AT_FDCWD, path, R_OK | X_OK, AT_EACCESS) < 0 ? negative_errno() : 0;
}

static char *program_find(const char *name, const char *dir) {
    AUTO_FREE char *local = path_join(dir, name);
    const int r = program_check(local);
    if (strchr(name, '/') || r == 0 || r == -ENOEXEC)
        return TAKE(local);
    return path_find_program(name, getenv("PATH")) ?: TAKE(local);
}

static int program_explain(const char *path, const char *name, Error *error) {
    AUTO_FREE char *quoted = text_shell_quote(path);
    const int r = program_check(path);
    if (r == -ENOENT)
        return error_set(error, r, "the program %s does not exist%s; build it, or correct the path", path,
                         strchr(name, '/') ? "" : ", nor is it in PATH");
    if (r == -EISDIR)
        return error_set(error, r, "%s is no program; name the fuzzer's own file", path);
    if (r == -ENOEXEC)
        return error_set(error, r, "%s is not executable; run: chmod +x %s", path, quoted);
    if (r == -EACCES && faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0)
        return error_set(error, r,
                         "this user may not execute %s; run chmod a+x %s, or move it off a noexec mount",
                         path, quoted);
    return r < 0 ? input_error(error, r, path) : 0;
}

int native_check_program(const char *path, Error *error) {
    return program_explain(path, path, error);
}

/* A key of own that the engine would silently ignore, or NULL. */
static const char *ignored_key(const EngineTraits *engine, const TargetConfig *own) {
    if (own->artifacts && !engine->takes_artifacts)
        return "artifacts";
    if (own->replayer.count > 0 && !engine->takes_replayer)
        return "replayer";
    if (own->max_len != ABSENT && !engine->takes_max_len)
        return "max-len";
    if (own->engine_args.count > 0 && !engine->takes_engine_args)
        return "engine-args";
    if (own->directory && !engine->takes_directory)
        return "directory";
    return own->has_engine && engine->chosen_by_source ? "engine" : NULL;
}

static void check_engine_keys(Target *target, const TargetConfig *own) {
    const char *key = ignored_key(engine_traits(target->engine), own);
    if (key)
        target_set_problem(target, "%s: '%s' runs on the engine %s, which takes no %s:; remove it",
                           own->origin, own->name, engine_name(target->engine), key);
}

void native_check_keys(Target *variants, size_t count, const TargetConfig *own) {
    EngineTraits any = { 0 };

    for (size_t i = 0; i < count; i++) {
        const EngineTraits *engine = engine_traits(variants[i].engine);
        /* The engine of a broken build is not known. */
        if (variants[i].problem)
            return;
        any.takes_artifacts |= engine->takes_artifacts;
        any.takes_directory |= engine->takes_directory;
        any.takes_engine_args |= engine->takes_engine_args;
        any.takes_max_len |= engine->takes_max_len;
        any.takes_replayer |= engine->takes_replayer;
    }
    const char *key = ignored_key(&any, own);
    for (size_t i = 0; key && i < count; i++)
        target_set_problem(&variants[i], "%s: no variant of '%s' runs on an engine that takes %s:; remove it",
                           own->origin, own->name, key);
}

static void drop_ignored_keys(Target *variant) {
    const EngineTraits *engine = engine_traits(variant->engine);

    if (!engine->takes_artifacts)
        str_replace(&variant->artifacts, NULL);
    if (!engine->takes_engine_args)
        strv_done(&variant->engine_args);
    if (!engine->takes_max_len)
        variant->max_len = ABSENT;
    if (!engine->takes_replayer)
        strv_done(&variant->replayer);
}

static void find_replayer(Target *target, const Strv *command, const char *dir) {
    Error error;

    /* AFL++'s driver for libFuzzer's entry point runs the files that it is given. */
    if (target->replayer.count == 0 && command->count == 1 &&
        engine_traits(target->engine)->may_have_driver && probe_is_aflpp_driver(target->command.items[0]))
        strv_add(&target->replayer, target->command.items[0]);
    if (target->replayer.count == 0)
        return;
    AUTO_FREE char *name = target->replayer.items[0];
    target->replayer.items[0] = program_find(name, dir);
    if (program_explain(target->replayer.items[0], name, &error) < 0)
        target_set_problem(target, "%s: replayer: %s", target->origin, error.message);
}

EngineKind native_engine_of(const char *name, const char *dir) {
    AUTO_FREE char *program = program_find(name, dir);
    return probe_file(program) == PROBE_AFLPP ? ENGINE_AFLPP : ENGINE_LIBFUZZER;
}

void native_set_command(Target *target, const TargetConfig *own, const Strv *command, const char *dir,
                        Strv *warnings) {
    Error error;
    target->directory = target->directory ?: xstrdup(dir);
    if (target->variant)
        drop_ignored_keys(target);
    else if (own)
        check_engine_keys(target, own);
    strv_take(&target->command, program_find(command->items[0], dir));

    if (program_explain(target->command.items[0], command->items[0], &error) == 0)
        beside_add_files(target, own, command, warnings);
    else if (streq(target->origin, target->command.items[0]))
        target_set_problem(target, "%s", error.message);
    else
        target_set_problem(target, "%s: %s", target->origin, error.message);

    if (target->max_len != ABSENT && engine_traits(target->engine)->is_in_program)
        strv_addf(&target->command, "-max_len=%" PRId64, target->max_len);
    strv_add_array(&target->command, (const char *const *) command->items + 1);
    find_replayer(target, command, dir);
    if (own && own->directory)
        target_require_readable(target, own->origin, "directory", own->directory);
    STRV_FOREACH (seeds, &target->seeds)
        target_require_readable(target, own ? own->origin : target->origin, "seeds", seeds);
}

int target_from_command(const Config *config, const Strv *command, Target *ret_target, Error *error) {
    if (command->count == 0 || command->items[0][0] == '\0')
        return error_set(error, -EINVAL, "the command is empty; name a fuzzer");

    CLEANUP(strv_done) Strv warnings = { 0 };
    AUTO_FREE char *dir = path_absolute(".");
    AUTO_FREE char *program = program_find(command->items[0], dir);
    AUTO_FREE char *name = target_name_from(path_basename(program));
    *ret_target = target_new(config, NULL, name, "targets", program, RUNNER_NATIVE);
    ret_target->engine = native_engine_of(program, dir);
    native_set_command(ret_target, NULL, command, dir, &warnings);
    return 0;
}
