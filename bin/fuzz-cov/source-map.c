#include "source-map.h"

#include "base/list.h"
#include "base/text.h"

/* One copy of each text, for as long as source lasts. */
static const char *intern(SourceMap *source, const char *text) {
    source->texts = source->texts ?: must_have(json_object());
    if (!json_object_get(source->texts, text))
        (void) json_object_set_new_nocheck(source->texts, text, json_null());
    return json_object_iter_key(json_object_iter_at(source->texts, text));
}

static const char *file_of(SourceMap *source, const json_t *frame, const char *key) {
    AUTO_FREE char *path = symbolize_file(frame, key);
    return intern(source, path);
}

/* The compiler gives line 0 to code that is its own, or that several lines share. */
static SourceSite site_of(SourceMap *source, SourceSite edge, const json_t *frame, const char *file_key,
                          const char *line_key) {
    edge.file = file_of(source, frame, file_key);
    edge.line = edge.file[0] ? (uint32_t) MIN(MAX(json_get_count(frame, line_key), 0), UINT32_MAX) : 0;
    return edge;
}

static void add_site(SourceMap *source, SourceSite site) {
    if (site.line == 0)
        return;
    LIST_ADD(&source->sites, site);
}

static void add_function(SourceMap *source, const char *name, SourceSite site, bool inlined) {
    AUTO_FREE char *key = xasprintf("%s\n%s", site.file, name);
    source->function_index = source->function_index ?: must_have(json_object());
    int64_t index = json_get_count(source->function_index, key);
    if (index == ABSENT) {
        index = (int64_t) source->functions.count;
        LIST_ADD(&source->functions, { .file = site.file, .name = intern(source, name) });
        json_put_count(source->function_index, key, index);
    }
    SourceFunction *function = &source->functions.items[index];
    function->inlined |= inlined;
    if (site.line > 0 && (function->line == 0 || site.line < function->line))
        function->line = site.line;
    if (function->last_edge == source->serial)
        return;
    function->last_edge = source->serial;
    function->edges.all++;
    function->edges.reached += site.reached;
}

void source_map_add(SourceMap *source, const char *answer, SourceSite edge) {
    AUTO_JSON json_t *frames = symbolize_frames(answer);
    const json_t *frame;
    size_t depth;

    source->serial++;
    json_array_foreach (frames, depth, frame) {
        const char *name = json_get_text(frame, "FunctionName") ?: "";
        const SourceSite start = site_of(source, edge, frame, "StartFileName", "StartLine");
        SourceSite own = site_of(source, edge, frame, "FileName", "Line");

        own.innermost = depth == 0;
        add_site(source, own);
        if (start.line != own.line || start.file != own.file)
            add_site(source, start);
        /* -gline-tables-only does not say where a function starts, so its first edge stands in. */
        if (name[0] != '\0')
            add_function(source, name, start.line > 0 ? start : own, depth + 1 < json_array_size(frames));
    }
}

int source_function_compare(const void *a, const void *b) {
    const SourceFunction *left = a, *right = b;
    return strcmp(left->file, right->file) ?: strcmp(left->name, right->name);
}

int source_site_compare(const void *a, const void *b) {
    const SourceSite *left = a, *right = b;
    return strcmp(left->file, right->file) ?: (left->line > right->line) - (left->line < right->line);
}

void source_map_finish(SourceMap *source) {
    for (size_t i = 0; i < source->functions.count; i++)
        if (source->functions.items[i].line == 0)
            source->functions.items[i].file = "";
    if (source->functions.count > 0)
        qsort(source->functions.items, source->functions.count, sizeof *source->functions.items,
              source_function_compare);
    if (source->sites.count > 0)
        qsort(source->sites.items, source->sites.count, sizeof *source->sites.items, source_site_compare);
}

void source_map_done(SourceMap *source) {
    free(source->functions.items);
    free(source->sites.items);
    strv_done(&source->warnings);
    json_decref(source->texts);
    json_decref(source->function_index);
}

bool source_map_next_line(const SourceMap *source, const SourceSite **at) {
    const SourceSite *first = *at;
    bool reached = false;
    for (; *at < source->sites.items + source->sites.count && source_site_compare(*at, first) == 0; (*at)++)
        reached |= (*at)->reached;
    return reached;
}

static void count_one(Covered *count, bool reached) {
    count->all++;
    count->reached += reached;
}

bool source_map_next_file(const SourceMap *source, SourceFile *file) {
    const SourceSite *site = file->sites_end ?: source->sites.items;
    size_t i = file->functions_end ? (size_t) (file->functions_end - source->functions.items) : 0;
    if (source->sites.count == 0 || site == source->sites.items + source->sites.count)
        return false;

    *file = (SourceFile){ .path = site->file, .sites = site };
    while (site < source->sites.items + source->sites.count && site->file == file->path)
        count_one(&file->line_count, source_map_next_line(source, &site));
    file->sites_end = site;
    for (site = file->sites; site < file->sites_end; site++)
        if (site->innermost)
            count_one(&file->edge_count, site->reached);

    for (; i < source->functions.count && strcmp(source->functions.items[i].file, file->path) <= 0; i++) {
        file->functions_end = &source->functions.items[i + 1];
        if (source->functions.items[i].file != file->path)
            continue;
        file->functions = file->functions ?: &source->functions.items[i];
        count_one(&file->function_count, source->functions.items[i].edges.reached > 0);
    }
    file->functions = file->functions ?: file->functions_end;
    return true;
}

typedef struct Loading {
    SourceMap *source;
    const Module *module;
    uint32_t module_index;
    const EdgePlace *places;
} Loading;

static void take_answer(void *context, size_t edge, const char *line) {
    const Loading *loading = context;
    if (loading->places[edge].address != 0)
        source_map_add(loading->source, line,
                       (SourceSite){ .module = loading->module_index,
                                     .edge = (uint32_t) edge,
                                     .reached = loading->module->total[edge] != 0 });
}

static int load_module(SourceMap *source, const Results *results, uint32_t index,
                       const Symbolizer *symbolizer, Error *error) {
    const Module *module = &results->modules[index];
    AUTO_FREE EdgePlace *places = results_places(results, module);
    Question question = { .answer = take_answer, .context = &(Loading){ source, module, index, places } };
    const size_t sites_before = source->sites.count;

    if (!places) {
        strv_addf(&source->warnings,
                  "%s has no PC table; build it with -fsanitize-coverage=pc-table, or for AFL++ on x86-64",
                  module->path);
        return 0;
    }
    for (size_t i = 0; i < module->edges; i++)
        LIST_ADD(&question.addresses, places[i].address);
    const int r = symbolize(symbolizer, results, module, &question, error);
    free(question.addresses.items);
    if (r == 0 && source->sites.count == sites_before)
        strv_addf(&source->warnings, "%s has no line numbers; build it with -g, and do not strip it",
                  module->path);
    return r;
}

int source_map_load(SourceMap *source, const Results *results, const Symbolizer *symbolizer, Error *error) {
    for (uint32_t i = 0; i < results->count; i++) {
        const int r = load_module(source, results, i, symbolizer, error);
        if (r < 0)
            return r;
    }
    source_map_finish(source);
    if (source->functions.count == 0 && source->warnings.count > 0)
        return error_set(error, -ENODATA, "%s", source->warnings.items[0]);
    return 0;
}
