/* The source "cargo-fuzz": the binaries of a crate's fuzz/, on the corpora that cargo fuzz run uses. */
#include <glob.h>

#include "base/buffer.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/manifest.h"
#include "target/native.h"

char *cargo_fuzz_directory(const SourceConfig *source) {
    AUTO_FREE char *below = path_join(source->path, "fuzz/Cargo.toml");
    return input_exists(below) ? path_dirname(below) : xstrdup(source->path);
}

/* It builds for an explicit triple, in its own target directory or in that of the crate's workspace. */
static char *binary_directory(const char *dir, const char *name) {
    CLEANUP(buffer_done) Buffer pattern = { 0 };
    CLEANUP(globfree) glob_t found = { 0 };

    for (const char *at = dir; *at; at++)
        buffer_printf(&pattern, "%s%c", strchr("\\*?[{},", *at) ? "\\" : "", *at);
    buffer_printf(&pattern, "/{.,..,../..}/target/*-linux-*/release/%s", name);
    if (target_name_is_valid(name) && glob(pattern.data, GLOB_BRACE, NULL, &found) == 0) {
        AUTO_FREE char *program = path_join("/", found.gl_pathv[0]);
        return path_dirname(program);
    }
    return path_join(dir, "target/TRIPLE/release");
}

static void add_target(Scan *scan, const SourceConfig *source, const char *dir, const char *origin,
                       const char *name) {
    const TargetConfig *own = config_target(scan->config, name);
    AUTO_FREE char *built = binary_directory(dir, name), *crate = path_dirname(dir);
    AUTO_FREE char *home = scan_program_directory(scan, source, name, built);
    AUTO_FREE char *program = path_join(home, name);
    Target target = scan_new_target(scan, source, name, origin);

    if (!input_exists(program))
        target_set_problem(&target, "%s: '%s' is not built; run: fuzzctl update %s", origin, name, name);
    target.corpus = target.corpus ?: xasprintf("%s/corpus/%s", dir, name);
    target.mirror = xasprintf("%s/artifacts/%s", dir, name);
    /* As cargo fuzz run does: Rust's linking looks like such a violation. */
    if (!env_get(&target.settings.env, "ASAN_OPTIONS"))
        env_set(&target.settings.env, "ASAN_OPTIONS", "detect_odr_violation=0");
    native_set_command(&target, own, &(Strv){ (char *[]){ program, NULL }, 1 }, crate, &scan->list.warnings);
    scan_add(scan, &target);
}

int cargo_source_read(Scan *scan, const SourceConfig *source, Error *error) {
    AUTO_FREE char *dir = cargo_fuzz_directory(source);
    AUTO_FREE char *path = path_join(dir, "Cargo.toml"), *text = NULL;
    CLEANUP(strv_done) Strv names = { 0 };

    const int r = input_read(path, &text, error);
    if (r < 0)
        return error_set(error, r, "%s: %s", source->origin, error->message);
    if (!strstr(text, "cargo-fuzz") && !strstr(text, "libfuzzer"))
        return error_set(error, -EINVAL, "%s: %s has no fuzz targets; run 'cargo fuzz init' there",
                         source->origin, source->path);
    manifest_binaries(text, &names);
    if (names.count == 0)
        strv_addf(&scan->list.warnings, "%s has no [[bin]] table; add a target with 'cargo fuzz add'", path);
    STRV_FOREACH (name, &names)
        if (scan_wants(scan, source, name))
            add_target(scan, source, dir, path, name);
    return 0;
}
