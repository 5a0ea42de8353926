/* What one directory of results has reached and another has not. */
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/table.h"
#include "query.h"

static void add_change(const Options *options, Table *table, const char *change, const SourceFunction *what) {
    AUTO_FREE char *place = function_place(what);
    AUTO_JSON json_t *object = function_json(what);

    json_put_text(object, "change", change);
    if (options->json)
        json_print(object, stdout);
    table_add(table, change);
    table_add(table, place);
    table_add(table, what->name ?: "");
}

static char *short_key(const SourceFunction *function) {
    return xasprintf("%s\n%s", path_basename(function->file), function->name);
}

/* Builds may differ in their directories, so a function whose path has no match is matched by its file's
 * name. */
static void add_functions(const Options *options, Table *table, const char *change, const SourceMap *with,
                          const SourceMap *without) {
    AUTO_JSON json_t *reached = must_have(json_object());

    for (size_t i = 0; i < without->functions.count; i++) {
        AUTO_FREE char *key = short_key(&without->functions.items[i]);
        if (without->functions.items[i].edges.reached > 0)
            (void) json_object_set_new_nocheck(reached, key, json_null());
    }
    for (size_t i = 0; i < with->functions.count; i++) {
        const SourceFunction *function = &with->functions.items[i], *other = NULL;
        AUTO_FREE char *key = short_key(function);
        if (without->functions.count > 0)
            other = bsearch(function, without->functions.items, without->functions.count, sizeof *other,
                            source_function_compare);
        if (function->edges.reached > 0 &&
            (other ? other->edges.reached == 0 : !json_object_get(reached, key)))
            add_change(options, table, change, function);
    }
}

static void add_lines(const Options *options, Table *table, const char *change, const SourceMap *with,
                      const SourceMap *without) {
    const SourceSite *other = without->sites.items;

    for (size_t i = 0; i < with->sites.count;) {
        const SourceSite *first = &with->sites.items[i], *next = first;
        const bool reached = source_map_next_line(with, &next);
        bool reached_too = false;

        i += (size_t) (next - first);
        while (other && other < without->sites.items + without->sites.count &&
               source_site_compare(other, first) <= 0) {
            const bool same_line = source_site_compare(other, first) == 0;
            reached_too = source_map_next_line(without, &other) && same_line;
        }
        if (reached && !reached_too)
            add_change(options, table, change, &(SourceFunction){ .file = first->file, .line = first->line });
    }
}

/* Whether all has each module that some loads at its start, in the same build. Only then can line numbers
 * be compared. */
static bool is_within(const Results *some, const Results *all) {
    for (size_t i = 0; i < some->count; i++) {
        bool found = some->modules[i].late;
        for (size_t k = 0; k < all->count; k++)
            found |= streq(some->modules[i].id, all->modules[k].id);
        if (!found)
            return false;
    }
    return true;
}

int query_diff(const Options *options, const Coverage *old) {
    CLEANUP(coverage_done) Coverage new = { 0 };
    CLEANUP(table_done) Table table = table_new("CHANGE PLACE FUNCTION");

    const int status =
        coverage_load(&new, options->arguments.items[2], DEPTH_FUNCTIONS, &options->symbolizer);
    if (status != EXIT_SUCCESS)
        return status;
    add_functions(options, &table, "gained", &new.source, &old->source);
    add_functions(options, &table, "lost", &old->source, &new.source);
    if (is_within(&old->results, &new.results)) {
        add_lines(options, &table, "gained", &new.source, &old->source);
        add_lines(options, &table, "lost", &old->source, &new.source);
    }
    if (!options->json)
        table_print(&table);
    return EXIT_SUCCESS;
}
