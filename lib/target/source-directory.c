/* The source "directory": fuzzers side by side, as OSS-Fuzz builds them into $OUT. */
#include <fcntl.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/beside.h"
#include "target/kept.h"
#include "target/native.h"
#include "target/probe.h"

static int list_names(const char *path, const char *only, Strv *names) {
    CLEANUP(strv_done) Strv all = { 0 };
    const int r = directory_list(path, &all);
    if (r < 0 || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0)
        return r ?: negative_errno();

    STRV_FOREACH (name, &all)
        if (name[0] != '.' && (!only || streq(only, name)))
            strv_add(names, name);
    return 0;
}

static bool is_companion(const Scan *scan, const SourceConfig *source, const char *name) {
    if (!endswith(name, COMPANION_SUFFIX))
        return false;
    AUTO_FREE char *target = xstrndup(name, strlen(name) - strlen(COMPANION_SUFFIX));
    AUTO_FREE char *home = scan_program_directory(scan, source, target, source->path);
    AUTO_FREE char *path = path_join(home, target);
    const int probe = probe_file(path);
    return probe == PROBE_AFLPP || probe == PROBE_NOT_EXECUTABLE;
}

/* Returns whether the file is a fuzzer. */
static bool add_file(Scan *scan, const SourceConfig *source, const char *name) {
    AUTO_FREE char *home = scan_program_directory(scan, source, name, source->path);
    AUTO_FREE char *path = path_join(home, name);

    if (is_companion(scan, source, name)) {
        scan_pass_over(scan, name, "%s is the CmpLog build of the AFL++ target beside it; name that one",
                       path);
        return false;
    }
    const int probe = probe_file(path);
    if (probe_is_tool_name(name)) {
        scan_pass_over(scan, name,
                       "%s is named like a library or an engine's tool; make it a target's command:", path);
        return false;
    }
    if (probe == PROBE_OTHER) {
        scan_pass_over(scan, name,
                       "%s is no libFuzzer program; link it with -fsanitize=fuzzer, or build it with afl-cc",
                       path);
        return false;
    }
    if (probe == PROBE_NOT_EXECUTABLE && !source->variant) {
        AUTO_FREE char *quoted = text_shell_quote(path);
        AUTO_FREE char *reason = xasprintf("%s is not executable; run: chmod +x %s", path, quoted);
        scan_pass_over(scan, name, "%s", reason);
        strv_add(&scan->list.warnings, reason);
        return true;
    }

    const TargetConfig *own = config_target(scan->config, name);
    Target target = scan_new_target(scan, source, name, path);
    const Strv command = { (char *[]){ path, NULL }, 1 };
    if (probe == PROBE_AFLPP && (!own || !own->has_engine))
        target.engine = ENGINE_AFLPP;
    if (probe < 0) {
        Error error;
        input_error_format(&error, probe, path);
        target_set_problem(&target, "%s", error.message);
    }
    native_set_command(&target, own, &command, input_exists(source->path) ? source->path : home,
                       &scan->list.warnings);
    scan_add(scan, &target);
    return true;
}

/* A build that fails may have emptied the project's folder. */
static void add_kept_names(const Scan *scan, const SourceConfig *source, Strv *names) {
    CLEANUP(strv_done) Strv kept = { 0 };

    kept_targets(scan->config->state, &kept);
    STRV_FOREACH (name, &kept) {
        if (strv_contains(names, name) || (scan->only && !streq(scan->only, name)))
            continue;
        AUTO_FREE char *home = scan_program_directory(scan, source, name, source->path);
        if (!streq(home, source->path))
            strv_add(names, name);
    }
}

int directory_source_read(Scan *scan, const SourceConfig *source, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };
    const int r = list_names(source->path, scan->only, &names);
    if (r == -ENOTDIR)
        return error_set(error, r,
                         "%s: %s is no directory; name its folder, or give it as a target's command",
                         source->origin, source->path);
    if (r < 0 && (r != -ENOENT || !source_can_build(source))) {
        input_error_format(error, r, source->path);
        return error_set(error, r, "%s: %s", source->origin, error->message);
    }

    size_t found = 0;
    add_kept_names(scan, source, &names);
    strv_sort(&names);
    STRV_FOREACH (name, &names)
        if (scan_wants(scan, source, name))
            found += add_file(scan, source, name);
    if (found == 0)
        strv_addf(&scan->list.warnings,
                  "%s: %s gives no target; %s, or check include: and exclude:", source->origin, source->path,
                  source_can_build(source) ? "run 'fuzzctl update --all'" : "build the fuzzers");
    return 0;
}
