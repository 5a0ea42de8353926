/* What lies at a path. The sources' own readers decide, so that what is written will work. */
#include <sys/stat.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "compose/project.h"
#include "init.h"
#include "target/probe.h"
#include "target/source.h"

typedef struct ProjectKind {
    const char *key;
    const char *what;
    /* Whether it is of this kind even if it gives no target, so that its reader's complaint matters. */
    bool (*is_marked)(const SourceConfig *source);
    bool listed_by_build; /* only a build names its targets */
} ProjectKind;

static bool file_mentions(const char *dir, const char *name, const char *word) {
    AUTO_FREE char *path = path_join(dir, name), *text = NULL;
    Error ignored;
    return input_read(path, &text, &ignored) == 0 && strstr(text, word);
}

static bool is_lodestar(const SourceConfig *source) {
    AUTO_FREE char *dir = lodestar_directory(source);
    return file_mentions(dir, "build.zig", "fuzz-metadata");
}

static bool is_crate(const SourceConfig *source) {
    AUTO_FREE char *dir = cargo_fuzz_directory(source);
    return file_mentions(dir, "Cargo.toml", "[package]");
}

static bool is_go_module(const SourceConfig *source) {
    return file_mentions(source->path, "go.mod", "module");
}

/* Without its program, a checkout is a Compose project. */
static bool has_built_bitcoinfuzz(const char *dir) {
    AUTO_FREE char *program = path_join(dir, BITCOINFUZZ_PROGRAM),
                   *driver = path_join(dir, BITCOINFUZZ_DRIVER);
    return input_exists(driver) && probe_file(program) > PROBE_OTHER;
}

static bool is_bitcoinfuzz(const SourceConfig *source) {
    return has_built_bitcoinfuzz(source->path);
}

static bool is_compose(const SourceConfig *source) {
    return project_lies_in(source->path) || endswith(source->path, ".yml") || endswith(source->path, ".yaml");
}

static bool is_folder(const SourceConfig *source) {
    (void) source;
    return false;
}

/* The first that gives a target counts. A crate or a module may have a Compose file for its servers, and a
 * Compose project a fuzzer that was built by hand. */
static const ProjectKind kinds[] = {
    { "lodestar", "a Lodestar checkout", is_lodestar, true },
    { "cargo-fuzz", "a cargo-fuzz crate", is_crate, false },
    { "go", "a Go module", is_go_module, false },
    { "compose", "a Compose project", is_compose, false },
    { "directory", "a folder of fuzzers", is_folder, false },
};

static const ProjectKind bitcoinfuzz = { "bitcoinfuzz", "a native build of bitcoinfuzz", is_bitcoinfuzz,
                                         false };

/* A message may start with a place in the configuration, which is not written yet. That is left out. */
static const char *without_origin(const char *message, const SourceConfig *source) {
    const char *rest = startswith(message, source->origin);
    return rest && startswith(rest, ": ") ? rest + 2 : message;
}

/* Returns whether path is of that kind. If not, error may have gained the reason. */
static int try_kind(const Destination *destination, const ProjectKind *kind, const char *path, Draft *draft,
                    Error *error) {
    Error said;

    draft_done(draft);
    int r = draft_make(destination, kind->key, path, NULL, draft, error);
    if (r < 0)
        return r;
    const SourceConfig *source = draft->config.sources;
    const Strv *warnings = &draft->targets.warnings;
    const bool marked = kind->is_marked(source);

    draft->what = kind->what;
    r = target_list_built(&draft->config, source, NULL, &draft->targets, &said);
    if (draft->targets.count > 0 || (marked && kind->listed_by_build && r == -ENOENT))
        return true;
    if (marked && r < 0)
        error_format(error, r, "%s", without_origin(said.message, source));
    /* A crate without fuzz/ may yet be something else; a broken Compose file must not be passed over. */
    if (marked && r < 0 && kind->is_marked != is_crate)
        return r;
    /* The directory source's own "gives no target" says less than the message that error has already. */
    if (warnings->count > 0 && (marked || !startswith(warnings->items[0], source->origin)))
        error_format(error, 0, "%s", without_origin(warnings->items[0], source));
    return false;
}

static int recognise_source(const Destination *destination, const char *path, Draft *draft, Error *error) {
    error_format(
        error, 0,
        "%s holds no Compose file, fuzzer, cargo-fuzz crate, Go module or Lodestar checkout; build the "
        "fuzzers, and name the folder that they are in",
        path);
    for (const ProjectKind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
        const int r = try_kind(destination, kind, path, draft, error);
        if (r != 0)
            return MIN(r, 0);
    }
    const int r = recognise_variants(destination, path, draft, error);
    return r != 0 ? MIN(r, 0) : -EINVAL;
}

static int recognise_program(const Destination *destination, const char *path, Draft *draft, Error *error) {
    AUTO_FREE char *quoted = text_shell_quote(path);
    const int probe = probe_file(path);

    if (probe < 0)
        return input_error(error, probe, path);
    if (probe == PROBE_NOT_EXECUTABLE)
        return error_set(error, -ENOEXEC, "%s is not executable; run: chmod +x %s", path, quoted);
    if (probe == PROBE_OTHER)
        return error_set(
            error, -EINVAL,
            "%s is neither a fuzzer nor a Compose file; link it with -fsanitize=fuzzer, build it "
            "with afl-cc, or see fuzzpipe-engines(7) for other engines",
            path);
    draft->what = probe == PROBE_AFLPP ? "an AFL++ program" : "a libFuzzer program";
    return draft_make(destination, NULL, path,
                      engine_name(probe == PROBE_AFLPP ? ENGINE_AFLPP : ENGINE_LIBFUZZER), draft, error)
               ?: target_list(&draft->config, &draft->targets, error);
}

/* The checkout whose program is at path, or behind that link; or NULL. */
static char *checkout_of(const char *path) {
    AUTO_FREE char *real = realpath(path, NULL);
    const char *const candidates[] = { path, real ?: path };

    for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
        AUTO_FREE char *dir = path_dirname(candidates[i]);
        if (streq(path_basename(candidates[i]), BITCOINFUZZ_PROGRAM) && has_built_bitcoinfuzz(dir))
            return TAKE(dir);
    }
    return NULL;
}

/* Whether the configuration runs this checkout's containers already. A native build in it then does not mean
 * that the user wants to switch. */
static bool is_run_by_compose(const Destination *destination, const char *dir) {
    CLEANUP(config_done) Config present = { 0 };
    Error ignored;

    return config_load(&(ConfigChoice){ destination->path, destination->scope }, &present, &ignored) == 0 &&
           has_compose_source(&present, dir);
}

int recognise(const Destination *destination, const char *path, Draft *draft, Error *error) {
    AUTO_FREE char *parent = path_dirname(path);
    const char *name = path_basename(path);
    struct stat st;

    if (stat(path, &st) < 0 || (S_ISDIR(st.st_mode) && access(path, R_OK | X_OK) < 0))
        return input_error(error, negative_errno(), path);
    AUTO_FREE char *checkout = S_ISDIR(st.st_mode) ? NULL : checkout_of(path);
    if (checkout || (has_built_bitcoinfuzz(path) && !is_run_by_compose(destination, path))) {
        const int r = try_kind(destination, &bitcoinfuzz, checkout ?: path, draft, error);
        return r != 0 ? MIN(r, 0) : error_set(error, -EINVAL, "%s gives no target", path);
    }
    if (S_ISDIR(st.st_mode) || endswith(name, ".yml") || endswith(name, ".yaml"))
        return recognise_source(destination, path, draft, error);
    if (streq(name, "Cargo.toml") || streq(name, "build.zig") || streq(name, "go.mod"))
        return recognise_source(destination, parent, draft, error);
    return recognise_program(destination, path, draft, error);
}
