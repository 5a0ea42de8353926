#include "results.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "event/json.h"

char *results_path(const Results *results, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *name = xvasprintf(format, ap);
    va_end(ap);
    return xasprintf("%s/%s", results->path, name);
}

char *results_manifest(const Results *results) {
    AUTO_JSON json_t *list = must_have(json_array());
    for (const Module *module = results->modules; module < results->modules + results->count; module++) {
        json_t *object =
            must_have(json_pack("{ss ss sb}", "file", module->file, "id", module->id, "late", module->late));
        json_put_path(object, module->path);
        json_put_count(object, "edges", (int64_t) module->edges);
        json_put_count(object, "go_edges", (int64_t) module->go_edges);
        (void) json_array_append_new(list, object);
    }
    return json_format(list);
}

/* For the caller to free; NULL unless the file has just that size. */
static void *read_table(const char *path, size_t size) {
    CLEANUP(buffer_done) Buffer table = { 0 };
    return file_read(path, size, &table) == 0 && table.size == size ? buffer_take(&table) : NULL;
}

/* Results of 0.1.0 have none. */
static uint64_t *load_first_inputs(const Results *results, const Module *module) {
    AUTO_FREE char *path = results_path(results, RESULTS_BUILD "/%s.first", module->file);
    const size_t size = module->edges * sizeof(uint64_t);

    return read_table(path, size) ?: xcalloc(1, size);
}

static bool load_module(const Results *results, const json_t *object, Module *module) {
    const int64_t edges = json_get_count(object, "edges");

    module->file = xstrdup(json_get_text(object, "file"));
    module->id = xstrdup(json_get_text(object, "id"));
    module->path = json_get_path(object);
    module->late = json_is_true(json_object_get(object, "late"));
    module->edges = (size_t) edges;
    module->go_edges = (size_t) MAX(json_get_count(object, "go_edges"), 0);
    if (!module->file || !module->id || !module->path || strchr(module->file, '/') ||
        strchr(module->id, '/') || edges <= 0)
        return false;

    AUTO_FREE char *path = results_path(results, RESULTS_BY_MODULE "/%s", module->file);
    module->total = read_table(path, module->edges);
    if (!module->total)
        return false;
    module->first = load_first_inputs(results, module);
    return true;
}

static int64_t load_unseen(const Results *results) {
    AUTO_FREE char *path = results_path(results, RESULTS_UNSEEN);
    CLEANUP(buffer_done) Buffer text = { 0 };
    int64_t unseen;

    return file_read(path, KIB, &text) < 0 || parse_integer(buffer_text(&text), 0, INT64_MAX, &unseen) < 0
               ? ABSENT
               : unseen;
}

static char *load_target(const Results *results) {
    AUTO_FREE char *path = results_path(results, RESULTS_TARGET);
    CLEANUP(buffer_done) Buffer text = { 0 };

    return file_read(path, KIB, &text) == 0 && text.size > 0 ? buffer_take(&text) : NULL;
}

int results_load(const char *path, Results *results, Error *error) {
    CLEANUP(buffer_done) Buffer text = { 0 };

    *results = (Results){ .path = xstrdup(path) };
    results->unseen = load_unseen(results);
    results->target = load_target(results);
    AUTO_FREE char *manifest = results_path(results, RESULTS_MANIFEST);
    const int r = file_read(manifest, 16 * MIB, &text);
    if (r == -ENOENT || r == -ENOTDIR)
        return error_set(error, -ENOENT,
                         "%s holds no coverage; measure some with: fuzz-cov -o %s BINARY CORPUS", path, path);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", manifest);

    AUTO_JSON json_t *list = json_loads(buffer_text(&text), 0, NULL);
    bool whole = json_array_size(list) > 0;
    results->modules = xcalloc(json_array_size(list) + 1, sizeof *results->modules);
    for (size_t i = 0; whole && i < json_array_size(list); i++)
        whole = load_module(results, json_array_get(list, i), &results->modules[results->count++]);
    if (whole)
        return 0;
    results_forget_modules(results);
    return error_set(error, -EBADMSG, "the totals in %s are damaged or incomplete; measure again", path);
}

void results_forget_modules(Results *results) {
    for (size_t i = 0; i < results->count; i++) {
        free(results->modules[i].file);
        free(results->modules[i].path);
        free(results->modules[i].id);
        free(results->modules[i].total);
        free(results->modules[i].first);
    }
    results->count = 0;
}

void results_done(Results *results) {
    results_forget_modules(results);
    free(results->modules);
    free(results->target);
    free(results->path);
}

size_t module_reached(const Module *module) {
    size_t reached = 0;
    for (size_t i = 0; i < module->edges; i++)
        reached += module->total[i] != 0;
    return reached;
}

/* The original may have a file of debugging information beside it, so it goes first if it is
 * still the file that we copied. */
char *results_object(const Results *results, const Module *module) {
    AUTO_FREE char *copy = results_path(results, RESULTS_BUILD "/%s.elf", module->id);
    CLEANUP(elf_image_freep) ElfImage *image = NULL;
    struct stat ours, theirs;
    Error ignored;

    const bool same = elf_image_read(module->path, &image, &ignored) == 0 && streq(image->id, module->id) &&
                      stat(module->path, &theirs) == 0 &&
                      (stat(copy, &ours) < 0 || theirs.st_size >= ours.st_size);
    return same ? xstrdup(module->path) : TAKE(copy);
}

EdgePlace *results_places(const Results *results, const Module *module) {
    AUTO_FREE char *path = results_path(results, RESULTS_BUILD "/%s.pcs", module->id);
    return read_table(path, module->edges * sizeof(EdgePlace));
}
