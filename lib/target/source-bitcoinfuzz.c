/* The source "bitcoinfuzz": a checkout that is built without Docker. One program holds every target, and
 * the variable FUZZ picks one. */
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "compose/resolve.h"
#include "target/native.h"
#include "target/probe.h"

#define BLANKS " \t\n"

typedef struct Checkout {
    const SourceConfig *source;
    const char *driver;
    Project project; /* its Compose file; without services if that cannot be read */
    int probe;       /* of the program; ABSENT until a target needs it */
} Checkout;

/* The driver chooses by lines like: if (target == "script"). The program cannot list them, and the
 * Compose file lacks some. */
static void find_names(const char *text, Strv *names) {
    static const char variable[] = "(target";

    for (const char *at = text; (at = strstr(at, variable));) {
        const char *line = memrchr(text, '\n', (size_t) (at - text)) ?: text;
        const bool is_comment = memmem(line, (size_t) (at - line), "//", 2);

        at += strlen(variable);
        const char *value = startswith(at + strspn(at, BLANKS), "==");
        value = value ? startswith(value + strspn(value, BLANKS), "\"") : NULL;
        AUTO_FREE char *name = value ? xstrndup(value, strcspn(value, "\"\n")) : NULL;
        if (name && !is_comment && !strv_contains(names, name))
            strv_add(names, name);
    }
}

/* The runtimes of some modules leak by design, and only the Compose file says which targets have them. */
static void add_leak_options(Checkout *checkout, Target *target) {
    CLEANUP(strv_done) Strv warnings = { 0 };
    Service service;
    Error ignored;

    if (env_get(&target->settings.env, "ASAN_OPTIONS") ||
        !strv_contains(&checkout->project.services, target->name) ||
        resolve_service(&checkout->project, target->name, &service, &warnings, &ignored) < 0)
        return;
    const char *options = node_get_text(node_get(service.node, "environment"), "ASAN_OPTIONS");
    if (options && strstr(options, "detect_leaks=0"))
        env_set(&target->settings.env, "ASAN_OPTIONS", "detect_leaks=0");
}

static void add_target(Scan *scan, Checkout *checkout, const char *name) {
    const char *dir = checkout->source->path;
    const TargetConfig *own = config_target(scan->config, name);
    AUTO_FREE char *home = scan_program_directory(scan, checkout->source, name, dir);
    AUTO_FREE char *program = path_join(home, BITCOINFUZZ_PROGRAM), *choice = xasprintf("FUZZ=%s", name);
    Target target = scan_new_target(scan, checkout->source, name, checkout->driver);

    /* The program is large, and the same for all. */
    if (checkout->probe == ABSENT && input_exists(program))
        checkout->probe = probe_file(program);
    if (checkout->probe == PROBE_AFLPP && (!own || !own->has_engine))
        target.engine = ENGINE_AFLPP;
    target_put_variable(&target, own, choice);
    add_leak_options(checkout, &target);
    /* The Python modules are imported from the working directory. */
    native_set_command(&target, own, &(Strv){ (char *[]){ program, NULL }, 1 }, dir, &scan->list.warnings);
    scan_add(scan, &target);
}

static void checkout_done(Checkout *checkout) {
    project_done(&checkout->project);
}

int bitcoinfuzz_source_read(Scan *scan, const SourceConfig *source, Error *error) {
    AUTO_FREE char *driver = path_join(source->path, BITCOINFUZZ_DRIVER), *text = NULL;
    CLEANUP(checkout_done) Checkout checkout = { .source = source, .driver = driver, .probe = ABSENT };
    CLEANUP(strv_done) Strv names = { 0 };
    Error ignored;

    const int r = input_read(driver, &text, error);
    if (r == -ENOENT || r == -ENOTDIR)
        return error_set(error, r, "%s: %s is no checkout of bitcoinfuzz; name the folder that holds %s",
                         source->origin, source->path, BITCOINFUZZ_DRIVER);
    if (r < 0)
        return error_set(error, r, "%s: %s", source->origin, error->message);
    find_names(text, &names);
    if (names.count == 0)
        return error_set(error, -EINVAL,
                         "%s: %s has no line like 'if (target == \"script\")'; write each target under "
                         "targets:, with its FUZZ in env:",
                         source->origin, driver);

    if (project_load(&checkout.project, source->path, environ, &ignored) < 0)
        project_done(&checkout.project);
    STRV_FOREACH (name, &names)
        if (scan_wants(scan, source, name))
            add_target(scan, &checkout, name);
    return 0;
}
