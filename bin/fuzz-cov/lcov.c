/* The tracefile of lcov(1), in the form that both its first and its second version read. */
#include <inttypes.h>

#include "base/text.h"
#include "source-map.h"

static int later_first(const void *a, const void *b) {
    const SourceFunction *left = a, *right = b;
    return (left->line < right->line) - (left->line > right->line) ?: source_function_compare(a, b);
}

static void format_function(const SourceFunction *function, Buffer *out) {
    AUTO_FREE char *name = text_printable(function->name);
    for (char *comma = name; (comma = strchr(comma, ','));)
        *comma = ';';
    buffer_printf(out, "FN:%" PRId64 ",%s\nFNDA:%d,%s\n", function->line, name, function->edges.reached > 0,
                  name);
}

/* genhtml 2 treats the functions that start on one line as one function, which ends where the next begins.
 * It refuses the file if a function is reached and none of its lines is, or the reverse. That happens when
 * reached lines follow a lambda that never ran. Of such a function, only the lines are listed. */
static void format_functions(const SourceFile *file, Buffer *out) {
    const size_t count = (size_t) file->function_count.all;
    AUTO_FREE SourceFunction *functions = xcalloc(count + 1, sizeof *functions);
    const SourceSite *site = file->sites_end;
    bool line_reached = false;
    Covered listed = { 0 };

    for (size_t i = 0; i < count; i++)
        functions[i] = file->functions[i];
    qsort(functions, count, sizeof *functions, later_first);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t reached = 0;
        for (; end < count && functions[end].line == functions[first].line; end++)
            reached += functions[end].edges.reached > 0;
        for (; site > file->sites && site[-1].line >= functions[first].line; site--)
            line_reached |= site[-1].reached;
        if (line_reached != (reached > 0))
            continue;
        for (size_t i = first; i < end; i++)
            format_function(&functions[i], out);
        listed.all += (int64_t) (end - first);
        listed.reached += reached;
        line_reached = false;
    }
    buffer_printf(out, "FNF:%" PRId64 "\nFNH:%" PRId64 "\n", listed.all, listed.reached);
}

void source_map_format_lcov(const SourceMap *source, Buffer *out) {
    for (SourceFile file = { 0 }; source_map_next_file(source, &file);) {
        AUTO_FREE char *path = text_printable(file.path);
        buffer_printf(out, "TN:\nSF:%s\n", path);
        format_functions(&file, out);
        for (const SourceSite *site = file.sites; site < file.sites_end;) {
            const uint32_t line = site->line;
            buffer_printf(out, "DA:%" PRIu32 ",%d\n", line, source_map_next_line(source, &site));
        }
        buffer_printf(out, "LF:%" PRId64 "\nLH:%" PRId64 "\nend_of_record\n", file.line_count.all,
                      file.line_count.reached);
    }
}
