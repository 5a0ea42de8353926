/* The inputs that reach a line. */
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "input-index.h"
#include "journal.h"
#include "query.h"

typedef struct Search {
    const Options *options;
    const Results *results;
    const SourceSite *sites, *sites_end;
    InputIndex seen;
    int64_t without_tables;
} Search;

static bool names_file(const char *name, const char *path) {
    return streq(path, name) || (endswith(path, name) && path[strlen(path) - strlen(name) - 1] == '/');
}

static int find_file(const SourceMap *source, const char *name, SourceFile *found) {
    AUTO_FREE char *real = realpath(name, NULL);

    for (SourceFile file = { 0 }; real && source_map_next_file(source, &file);)
        if (streq(file.path, real)) {
            *found = file;
            return EXIT_SUCCESS;
        }
    for (SourceFile file = { 0 }; source_map_next_file(source, &file);) {
        if (!names_file(name, file.path))
            continue;
        if (found->path)
            return cli_fail(EXIT_FAILURE, "%s may be %s or %s; give more of its path", name, found->path,
                            file.path);
        *found = file;
    }
    return found->path ? EXIT_SUCCESS
                       : cli_fail(EXIT_FAILURE, "no edge is in a file %s; 'fuzz-cov files' lists them", name);
}

static int find_line(const SourceMap *source, const SourceFile *file, int64_t line, Search *search) {
    const SourceSite *site = file->sites;
    while (site < file->sites_end && site->line < line)
        site++;
    if (site < file->sites_end && site->line == line) {
        search->sites = search->sites_end = site;
        (void) source_map_next_line(source, &search->sites_end);
        return EXIT_SUCCESS;
    }
    return cli_fail(EXIT_FAILURE,
                    "no edge begins at %s:%" PRId64 "; the nearest lines before and after are %s and %s",
                    file->path, line, output_number(site > file->sites ? site[-1].line : ABSENT).text,
                    output_number(site < file->sites_end ? site->line : ABSENT).text);
}

static bool reaches(const Search *search, const char *sha256) {
    CLEANUP(buffer_done) Buffer table = { 0 };
    const Module *loaded = NULL;

    for (const SourceSite *site = search->sites; site < search->sites_end; site++) {
        const Module *module = &search->results->modules[site->module];
        if (site->reached && module != loaded) {
            AUTO_FREE char *path =
                results_path(search->results, RESULTS_INPUTS "/%s/%s", sha256, module->file);
            buffer_clear(&table);
            (void) file_read(path, module->edges, &table);
            loaded = module;
        }
        if (site->reached && site->edge < table.size && table.data[site->edge] != 0)
            return true;
    }
    return false;
}

static void visit(void *context, const JournalEntry *entry) {
    Search *search = context;
    int64_t *seen = input_index_at(&search->seen, entry->sha256);
    AUTO_FREE char *joined = results_path(search->results, RESULTS_INPUTS "/%s.cov", entry->sha256);

    if (entry->hung_after > 0 || *seen != ABSENT)
        return;
    *seen = 1;
    search->without_tables += access(joined, F_OK) < 0;
    if (!reaches(search, entry->sha256))
        return;
    if (search->options->json) {
        json_t *object = must_have(json_pack("{ss}", "sha256", entry->sha256));
        json_put_path(object, entry->name);
        output_json(object);
    } else
        output_line("%s  %s", entry->sha256, entry->name);
}

int query_inputs(const Options *options, const Coverage *coverage) {
    const char *place = options->arguments.items[2], *colon = strrchr(place, ':');
    Search search = { .options = options, .results = &coverage->results };
    SourceFile file = { 0 };
    int64_t line;

    if (!colon || parse_integer(colon + 1, 1, UINT32_MAX, &line) < 0)
        return cli_usage("'%s' is no place; write it like parser.c:120", place);
    AUTO_FREE char *name = xstrndup(place, (size_t) (colon - place));
    const int status =
        find_file(&coverage->source, name, &file) ?: find_line(&coverage->source, &file, line, &search);
    if (status != EXIT_SUCCESS)
        return status;

    AUTO_FREE char *journal = results_path(&coverage->results, RESULTS_JOURNAL);
    const int r = journal_read(journal, visit, &search);
    input_index_done(&search.seen);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "cannot read %s: %s", journal, strerror(-r));
    if (search.without_tables > 0)
        return cli_fail(EXIT_FAILURE, "%" PRId64 " inputs have no table; measure them without --totals-only",
                        search.without_tables);
    return EXIT_SUCCESS;
}
