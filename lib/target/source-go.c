/* The source "go": each fuzz function of a Go module. The names come from its test files, so that they
 * are known before the first build, and to a user who cannot run go(1). */
#include <sys/stat.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/go-file.h"
#include "target/kept.h"
#include "target/native.h"

#define TEST_FILE_MAX ((size_t) (64 * MIB))

/* FuzzParse in the folder net/url is net.url.FuzzParse. The name does not depend on the module's other
 * functions, so adding one never renames a target and parts it from its corpus and its bugs. */
static char *name_of(const char *package, const char *function) {
    AUTO_FREE char *name = xasprintf("%s%s%s", package, package[0] ? "." : "", function);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    return target_name_from(name);
}

static void add_target(Scan *scan, const SourceConfig *source, const char *file, const char *package,
                       const char *function, const char *name) {
    const Config *config = scan->config;
    const TargetConfig *own = config_target(config, name);
    /* Programs are never built into the module. One is either in the folder of the build that is under way,
     * or among the kept builds. */
    AUTO_FREE char *built =
        scan->build_output ? xstrdup(scan->build_output) : kept_path(config->state, name, "unbuilt");
    AUTO_FREE char *home = scan_program_directory(scan, source, name, built);
    AUTO_FREE char *program = path_join(home, name), *folder = path_dirname(file);
    AUTO_FREE char *seeds = xasprintf("%s/" GO_SEEDS "/%s", folder, function);
    Target target = target_new(config, own, name, "go", file, RUNNER_NATIVE);

    target.engine = ENGINE_GO;
    target.go.package = xstrdup(package);
    target.go.function = xstrdup(function);
    target.go.tags = source->tags.count > 0 ? strv_join(&source->tags, ",") : NULL;
    if (input_exists(seeds) && !strv_contains(&target.seeds, seeds))
        strv_add(&target.seeds, seeds);
    if (!input_exists(program))
        target_set_problem(&target, "%s: '%s' is not built; run: fuzzctl update %s", file, name, name);
    native_set_command(&target, own, &(Strv){ (char *[]){ program, NULL }, 1 }, source->path,
                       &scan->list.warnings);
    scan_add(scan, &target);
}

static void warn_unreadable(Scan *scan, int r, const char *path) {
    Error error;
    input_error_format(&error, r, path);
    scan_warn(scan, &(Strv){ (char *[]){ error.message, NULL }, 1 });
}

static void read_test_file(Scan *scan, const SourceConfig *source, const char *package, const char *path) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    CLEANUP(strv_done) Strv functions = { 0 };

    const int r = file_read(path, TEST_FILE_MAX, &text);
    if (r < 0)
        warn_unreadable(scan, r, path);
    else if (strstr(buffer_text(&text), "Fuzz"))
        go_file_functions(text.data, &functions);
    STRV_FOREACH (function, &functions) {
        AUTO_FREE char *name = name_of(package, function);
        if (!go_file_is_built(path_basename(path), text.data, &source->tags))
            scan_pass_over(scan, name,
                           "Go does not build %s here; if it needs a tag, add that to tags: at %s", path,
                           source->origin);
        else if (scan_wants(scan, source, name))
            add_target(scan, source, path, package, function, name);
    }
}

/* Whether ./... takes in that folder, and it may hold the target that is wanted. */
static bool is_worth_reading(const Scan *scan, const SourceConfig *source, const char *path) {
    AUTO_FREE char *module_file = path_join(path, "go.mod");
    AUTO_FREE char *prefix = name_of(path_below(path, source->path), "");
    const char *name = path_basename(path);
    struct stat st;

    if ((scan->only && !startswith(scan->only, prefix)) || lstat(path, &st) < 0 || !S_ISDIR(st.st_mode))
        return false;
    return !streq(name, "testdata") && !streq(name, "vendor") && access(module_file, F_OK) < 0 &&
           !streq(path, scan->config->state);
}

static void read_folder(Scan *scan, const SourceConfig *source, const char *folder) {
    CLEANUP(strv_done) Strv names = { 0 };
    struct stat st;

    const int r = directory_list(folder, &names);
    if (r < 0)
        warn_unreadable(scan, r, folder);
    strv_sort(&names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(folder, name);
        if (name[0] == '.' || name[0] == '_')
            continue;
        if (endswith(name, "_test.go") && stat(path, &st) == 0 && S_ISREG(st.st_mode))
            read_test_file(scan, source, path_below(folder, source->path), path);
        else if (is_worth_reading(scan, source, path))
            read_folder(scan, source, path);
    }
}

int go_source_read(Scan *scan, const SourceConfig *source, Error *error) {
    AUTO_FREE char *module_file = path_join(source->path, "go.mod"), *text = NULL;
    const size_t before = scan->list.count;

    const int r = input_read(module_file, &text, error);
    if (r == -ENOENT)
        return error_set(error, r, "%s: %s is no Go module; name the folder that holds go.mod",
                         source->origin, source->path);
    if (r < 0)
        return error_set(error, r, "%s: %s", source->origin, error->message);
    read_folder(scan, source, source->path);
    if (scan->list.count == before && !scan->only)
        strv_addf(&scan->list.warnings,
                  "%s: the Go module %s gives no target; add a 'func FuzzXxx(f *testing.F)' to a _test.go "
                  "file, or check tags:, include: and exclude:",
                  source->origin, source->path);
    return 0;
}
