/* All that is known of a measurement, as a directory that can be read without the binary and its source. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "coverage/report.h"
#include "query.h"
#include "regions.h"
#include "source-text.h"

#define SOURCE_SIZE_MAX ((size_t) (4 * MIB))
#define SOURCES_SIZE_MAX ((size_t) (64 * MIB))

enum {
    REGIONS_MAX = 200 /* of each kind */
};

static const char *const state_names[SOURCE_STATE_COUNT] = {
    [SOURCE_MISSING] = "missing",
    [SOURCE_TOO_LARGE] = "too-large",
    [SOURCE_CHANGED] = "changed",
    [SOURCE_KEPT] = "kept",
};

typedef struct Writer {
    const Options *options;
    const Results *results;
    const char *directory;
    int status; /* the exit status; nothing is written after a failure */
    SourceMap source;
    SourceEvidence *evidence; /* for each module, once it is needed */
    json_t *summary, *file_ids;
    Strv notes;
    size_t source_size;
    Strv files_in_state[SOURCE_STATE_COUNT];
} Writer;

static void writer_done(Writer *writer) {
    for (size_t i = 0; i < writer->results->count; i++)
        source_evidence_done(&writer->evidence[i]);
    free(writer->evidence);
    source_map_done(&writer->source);
    json_decref(writer->summary);
    json_decref(writer->file_ids);
    strv_done(&writer->notes);
    for (size_t i = 0; i < SOURCE_STATE_COUNT; i++)
        strv_done(&writer->files_in_state[i]);
}

static void write_file(Writer *writer, const char *name, const Buffer *contents) {
    AUTO_FREE char *path = xasprintf("%s/%s", writer->directory, name);
    const int r =
        writer->status == EXIT_SUCCESS ? file_replace(path, contents->data, contents->size, 0644) : 0;
    if (r < 0)
        writer->status = cli_fail(EXIT_FAILURE, "cannot write %s: %s", path, strerror(-r));
}

static void add_line(Buffer *lines, const json_t *value) {
    AUTO_FREE char *line = json_format(value);
    buffer_printf(lines, "%s\n", line);
}

static void add_row(const Writer *writer, Buffer *lines, json_t *row) {
    json_put_count(row, "file_id", json_get_count(writer->file_ids, json_get_text(row, "file") ?: ""));
    add_line(lines, row);
}

static void write_lines(Writer *writer, const SourceFile *file, size_t id) {
    AUTO_FREE char *name = xasprintf("lines-%zu.json", id);
    CLEANUP(buffer_done) Buffer text = { 0 };

    for (const SourceSite *site = file->sites; site < file->sites_end;) {
        const SourceSite *first = site;
        size_t reached = 0;
        for (; site < file->sites_end && site->line == first->line; site++)
            reached += site->reached;
        buffer_printf(&text, "%c[%" PRIu32 ",%zu,%td]", text.size == 0 ? '[' : ',', first->line, reached,
                      site - first);
    }
    buffer_puts(&text, "]\n");
    write_file(writer, name, &text);
}

static SourceState write_source(Writer *writer, const SourceSearch *search, const SourceFile *file,
                                size_t id) {
    SourceEvidence *evidence = &writer->evidence[file->sites->module];
    AUTO_FREE char *name = xasprintf("source-%zu.txt", id);
    CLEANUP(buffer_done) Buffer text = { 0 };

    if (!evidence->checksums)
        *evidence = source_evidence_read(writer->results, &writer->results->modules[file->sites->module]);
    const SourceState state = source_text_find(
        file, evidence, search, MIN(SOURCE_SIZE_MAX, SOURCES_SIZE_MAX - writer->source_size), &text);
    strv_add(&writer->files_in_state[state], file->path);
    if (state == SOURCE_KEPT) {
        writer->source_size += text.size;
        write_file(writer, name, &text);
    }
    return state;
}

static void note_sources(Writer *writer, SourceState state, const char *what) {
    const Strv *files = &writer->files_in_state[state];
    if (files->count == 1)
        strv_addf(&writer->notes, "the source file %s %s", files->items[0], what);
    else if (files->count > 1)
        strv_addf(&writer->notes, "each of %zu source files, such as %s, %s", files->count, files->items[0],
                  what);
}

static void write_files(Writer *writer) {
    CLEANUP(source_search_done) SourceSearch search =
        source_search_new(&writer->source, &writer->options->source_directories);
    CLEANUP(buffer_done) Buffer rows = { 0 };
    Covered lines = { 0 };
    size_t id = 0;

    for (SourceFile file = { 0 }; source_map_next_file(&writer->source, &file); id++) {
        AUTO_JSON json_t *row = file_row(&file);
        json_put_count(writer->file_ids, file.path, (int64_t) id);
        json_put_count(row, "id", (int64_t) id);
        json_put_text(row, "source", state_names[write_source(writer, &search, &file, id)]);
        add_line(&rows, row);
        write_lines(writer, &file, id);
        lines.all += file.line_count.all;
        lines.reached += file.line_count.reached;
    }
    write_file(writer, report_list_files[REPORT_FILES], &rows);
    if (lines.all > 0)
        put_covered(writer->summary, "lines", lines);
    note_sources(writer, SOURCE_MISSING, "cannot be found or read");
    note_sources(writer, SOURCE_CHANGED, "has changed since the build, and is left out");
    note_sources(writer, SOURCE_TOO_LARGE, "is too large to keep");
}

static void write_functions(Writer *writer) {
    CLEANUP(buffer_done) Buffer rows = { 0 };
    Covered functions = { .all = (int64_t) writer->source.functions.count };

    for (size_t i = 0; i < writer->source.functions.count; i++) {
        AUTO_JSON json_t *row = function_row(&writer->source.functions.items[i]);
        add_row(writer, &rows, row);
        functions.reached += writer->source.functions.items[i].edges.reached > 0;
    }
    write_file(writer, report_list_files[REPORT_FUNCTIONS], &rows);
    if (functions.all > 0)
        put_covered(writer->summary, "functions", functions);
}

static void write_regions(Writer *writer) {
    CLEANUP(regions_done) Regions regions = { 0 };
    CLEANUP(buffer_done) Buffer blockers = { 0 }, apart = { 0 };
    json_t *row;
    size_t i;

    regions_describe(&regions, writer->results, &writer->options->symbolizer, REGIONS_MAX, &writer->notes);
    (void) json_object_update(writer->summary, regions.totals);
    (void) json_array_extend(regions.uncalled, regions.indirect);
    json_array_foreach (regions.blockers, i, row)
        add_row(writer, &blockers, row);
    json_array_foreach (regions.uncalled, i, row)
        add_row(writer, &apart, row);
    write_file(writer, report_list_files[REPORT_BLOCKERS], &blockers);
    write_file(writer, report_list_files[REPORT_APART], &apart);
}

static void write_tracefile(Writer *writer) {
    const Symbolizer symbolizer = { writer->options->symbolizer.program, .mangled = true };
    CLEANUP(source_map_done) SourceMap mangled = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    Error error;

    if (writer->source.sites.count == 0)
        return;
    if (source_map_load(&mangled, writer->results, &symbolizer, &error) < 0) {
        strv_add(&writer->notes, error.message);
        return;
    }
    source_map_format_lcov(&mangled, &text);
    write_file(writer, REPORT_LCOV, &text);
}

/* It is written last, so a directory that has it is whole. */
static void write_summary(Writer *writer) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    CLEANUP(strv_done) Strv modules = { 0 };
    Covered edges = { 0 };

    for (size_t i = 0; i < writer->results->count; i++) {
        strv_add(&modules, writer->results->modules[i].path);
        edges.all += (int64_t) writer->results->modules[i].edges;
        edges.reached += (int64_t) module_reached(&writer->results->modules[i]);
    }
    put_covered(writer->summary, "edges", edges);
    json_put_strv(writer->summary, "modules", &modules);
    json_put_strv(writer->summary, "notes", &writer->notes);
    add_line(&text, writer->summary);
    write_file(writer, REPORT_SUMMARY, &text);
}

static void map_source(Writer *writer) {
    Error error;

    if (writer->results->unseen > 0)
        strv_addf(&writer->notes,
                  "cannot see %" PRId64 " of the engine's counters; the figures leave them out",
                  writer->results->unseen);
    note_go_counters(writer->results, &writer->notes);
    const int r = source_map_load(&writer->source, writer->results, &writer->options->symbolizer, &error);
    strv_extend(&writer->notes, &writer->source.warnings);
    if (r == 0)
        return;
    if (!strv_contains(&writer->notes, error.message))
        strv_add(&writer->notes, error.message);
    source_map_done(&writer->source);
    writer->source = (SourceMap){ 0 };
}

int query_report(const Options *options, const Coverage *coverage) {
    CLEANUP(writer_done)
    Writer writer = { .options = options,
                      .results = &coverage->results,
                      .directory = options->arguments.items[2],
                      .evidence = xcalloc(coverage->results.count, sizeof(SourceEvidence)),
                      .summary = must_have(json_object()),
                      .file_ids = must_have(json_object()) };

    const int r = directory_make(writer.directory, 0777);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "cannot make %s: %s", writer.directory, strerror(-r));
    if (directory_count(writer.directory) > 0)
        return cli_fail(EXIT_FAILURE, "%s is not empty; name a new directory", writer.directory);

    map_source(&writer);
    write_files(&writer);
    write_functions(&writer);
    write_regions(&writer);
    write_tracefile(&writer);
    write_summary(&writer);
    STRV_FOREACH (note, &writer.notes)
        log_warning("%s", note);
    return writer.status;
}
