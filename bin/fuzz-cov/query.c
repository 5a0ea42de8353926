#include "query.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/table.h"

void warn_of_unseen(const Results *results) {
    if (results->unseen > 0)
        log_warning("cannot see %" PRId64 " of the engine's counters; the figures in %s leave them out",
                    results->unseen, results->path);
}

void note_go_counters(const Results *results, Strv *notes) {
    for (const Module *module = results->modules; module < results->modules + results->count; module++)
        if (module->go_edges > 0)
            strv_addf(notes, "%zu of the %zu edges of %s are Go's, and count for no file, line or function",
                      module->go_edges, module->edges, module->path);
}

static int load_results(Coverage *coverage, const char *directory) {
    Error error;
    return results_load(directory, &coverage->results, &error) < 0
               ? cli_fail(EXIT_FAILURE, "%s", error.message)
               : EXIT_SUCCESS;
}

static int load_source(Coverage *coverage, Depth depth, const Symbolizer *symbolizer) {
    SourceMap *source = &coverage->source;
    CLEANUP(strv_done) Strv notes = { 0 };
    Error error;

    note_go_counters(&coverage->results, &notes);
    STRV_FOREACH (note, &notes)
        log_warning("%s", note);
    if (source_map_load(source, &coverage->results, symbolizer, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    STRV_FOREACH (warning, &source->warnings)
        log_warning("%s", warning);
    return depth == DEPTH_LINES && source->sites.count == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int coverage_load(Coverage *coverage, const char *directory, Depth depth, const Symbolizer *symbolizer) {
    const int status = load_results(coverage, directory);
    if (status != EXIT_SUCCESS)
        return status;
    warn_of_unseen(&coverage->results);
    return depth == DEPTH_EDGES ? EXIT_SUCCESS : load_source(coverage, depth, symbolizer);
}

void coverage_done(Coverage *coverage) {
    source_map_done(&coverage->source);
    results_done(&coverage->results);
}

json_t *function_json(const SourceFunction *function) {
    json_t *object = must_have(json_object());
    json_put_text(object, "function", function->name);
    if (function->file[0] != '\0') {
        json_put_text(object, "file", function->file);
        json_put_count(object, "line", function->line);
    }
    return object;
}

char *function_place(const SourceFunction *function) {
    return function->file[0] == '\0' ? xstrdup("") : xasprintf("%s:%" PRId64, function->file, function->line);
}

void put_covered(json_t *object, const char *key, Covered covered) {
    AUTO_FREE char *total_key = xasprintf("total_%s", key), *reached_key = xasprintf("measured_%s", key);
    json_put_count(object, total_key, covered.all);
    json_put_count(object, reached_key, covered.reached);
}

json_t *file_row(const SourceFile *file) {
    json_t *object = must_have(json_pack("{ss}", "file", file->path));
    put_covered(object, "edges", file->edge_count);
    put_covered(object, "lines", file->line_count);
    put_covered(object, "functions", file->function_count);
    return object;
}

json_t *function_row(const SourceFunction *function) {
    json_t *object = function_json(function);
    put_covered(object, "edges", function->edges);
    (void) json_object_set_new(object, "inlined", json_boolean(function->inlined));
    return object;
}

static void add_covered(Table *table, Covered covered) {
    table_addf(table, "%" PRId64 "/%" PRId64, covered.reached, covered.all);
}

static void add_edges(Table *table, Covered covered) {
    table_addf(table, "%" PRId64 "%%", 100 * covered.reached / MAX(covered.all, 1));
    add_covered(table, covered);
}

/* Each list fills a table and an object for each row, and then prints the one or the other. */
static void end_row(const Options *options, const json_t *object) {
    if (options->json)
        json_print(object, stdout);
}

static int end_list(const Options *options, const Table *table) {
    if (!options->json)
        table_print(table);
    return EXIT_SUCCESS;
}

static int query_modules(const Options *options, const Coverage *coverage) {
    CLEANUP(table_done) Table table = table_new("COVER EDGES TABLE PATH");

    for (size_t i = 0; i < coverage->results.count; i++) {
        const Module *module = &coverage->results.modules[i];
        AUTO_JSON json_t *object =
            must_have(json_pack("{ss ss}", "table", module->file, "build_id", module->id));
        json_put_path(object, module->path);
        const Covered edges = { (int64_t) module->edges, (int64_t) module_reached(module) };
        put_covered(object, "edges", edges);
        add_edges(&table, edges);
        table_add(&table, module->file);
        table_add(&table, module->path);
        end_row(options, object);
    }
    return end_list(options, &table);
}

static int query_files(const Options *options, const Coverage *coverage) {
    CLEANUP(table_done) Table table = table_new("COVER EDGES LINES FUNCTIONS FILE");

    for (SourceFile file = { 0 }; source_map_next_file(&coverage->source, &file);) {
        AUTO_JSON json_t *object = file_row(&file);
        add_edges(&table, file.edge_count);
        add_covered(&table, file.line_count);
        add_covered(&table, file.function_count);
        table_add(&table, file.path);
        end_row(options, object);
    }
    return end_list(options, &table);
}

static int list_functions(const Options *options, const SourceFunction *functions, size_t count) {
    CLEANUP(table_done) Table table = table_new("COVER EDGES PLACE FUNCTION");

    for (size_t i = 0; i < count; i++) {
        AUTO_JSON json_t *object = function_row(&functions[i]);
        AUTO_FREE char *place = function_place(&functions[i]);
        add_edges(&table, functions[i].edges);
        table_add(&table, place);
        table_addf(&table, "%s%s", functions[i].name, functions[i].inlined ? " (inlined)" : "");
        end_row(options, object);
    }
    return end_list(options, &table);
}

static int query_functions(const Options *options, const Coverage *coverage) {
    return list_functions(options, coverage->source.functions.items, coverage->source.functions.count);
}

static int larger_first(const void *a, const void *b) {
    const int64_t left = ((const SourceFunction *) a)->edges.all,
                  right = ((const SourceFunction *) b)->edges.all;
    if (left == right)
        return source_function_compare(a, b);
    return left > right ? -1 : 1;
}

static int query_unreached(const Options *options, const Coverage *coverage) {
    const SourceMap *source = &coverage->source;
    AUTO_FREE SourceFunction *unreached = xcalloc(source->functions.count + 1, sizeof *unreached);
    size_t count = 0;

    for (size_t i = 0; i < source->functions.count; i++)
        if (source->functions.items[i].edges.reached == 0)
            unreached[count++] = source->functions.items[i];
    qsort(unreached, count, sizeof *unreached, larger_first);
    return list_functions(options, unreached,
                          options->limit > 0 ? MIN(count, (size_t) options->limit) : count);
}

int write_lcov(const Options *options, const char *directory, const char *path) {
    const Symbolizer symbolizer = { options->symbolizer.program, .mangled = true };
    CLEANUP(coverage_done) Coverage coverage = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    struct stat st;

    const int status = load_results(&coverage, directory) ?: load_source(&coverage, DEPTH_LINES, &symbolizer);
    if (status != EXIT_SUCCESS)
        return status;
    source_map_format_lcov(&coverage.source, &text);
    if (streq(path, "-"))
        return fputs(buffer_text(&text), stdout) < 0 ? cli_fail(EXIT_FAILURE, "cannot write the output: %m")
                                                     : 0;
    if (lstat(path, &st) == 0 && !S_ISREG(st.st_mode))
        return cli_fail(EXIT_FAILURE, "%s is not a regular file; name one, or - for the standard output",
                        path);
    const int r = file_replace(path, text.data, text.size, 0644);
    return r < 0 ? cli_fail(EXIT_FAILURE, "cannot write %s: %s", path, strerror(-r)) : EXIT_SUCCESS;
}

static int query_lcov(const Options *options, const Coverage *coverage) {
    return write_lcov(options, coverage->results.path, "-");
}

static const struct {
    const char *name;
    const char *operands;
    Depth depth;
    int (*answer)(const Options *options, const Coverage *coverage);
} queries[] = {
    { "modules", "DIR", DEPTH_EDGES, query_modules },
    { "files", "DIR", DEPTH_LINES, query_files },
    { "functions", "DIR", DEPTH_FUNCTIONS, query_functions },
    { "unreached", "DIR", DEPTH_FUNCTIONS, query_unreached },
    { "inputs", "DIR FILE:LINE", DEPTH_LINES, query_inputs },
    { "diff", "OLD NEW", DEPTH_FUNCTIONS, query_diff },
    { "lcov", "DIR", DEPTH_EDGES, query_lcov },
    { "blockers", "DIR", DEPTH_EDGES, query_blockers },
    { "report", "DIR OUT", DEPTH_EDGES, query_report },
};

int query(const Options *options) {
    CLEANUP(coverage_done) Coverage coverage = { 0 };

    for (size_t i = 0; options->arguments.count > 0 && i < ARRAY_SIZE(queries); i++) {
        if (!streq(options->arguments.items[0], queries[i].name))
            continue;
        if (options->arguments.count != (strchr(queries[i].operands, ' ') ? 3 : 2))
            return cli_usage("%s takes %s", queries[i].name, queries[i].operands);
        if (options->lcov)
            return cli_usage("--lcov goes with -o; for results that you have, use: fuzz-cov lcov DIR");
        return coverage_load(&coverage, options->arguments.items[1], queries[i].depth, &options->symbolizer)
                   ?: queries[i].answer(options, &coverage);
    }
    return cli_usage("name a query, or with -o the directory in which to measure");
}
