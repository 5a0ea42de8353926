/* Static pages: index.html, and file-ID.html for each source file. They have no script, and load nothing. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/html.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "coverage/brief.h"
#include "views.h"

#define INDEX "index.html"
#define SIGNATURE "<meta name='generator' content='fuzz-coverage'>"

enum {
    TAB_WIDTH = 8
};

/* The path is from the top of the tree, where make runs. */
__asm__(".pushsection .rodata\n"
        "pages_style: .incbin \"bin/fuzz-coverage/style.css\"\n"
        ".byte 0\n"
        ".popsection");
extern const char pages_style[] __attribute__((visibility("hidden")));

typedef struct Site {
    const Subject *subject;
    const char *directory;
    mode_t mode;
    json_t *lists[REPORT_LIST_COUNT];
    Strv written;
} Site;

static void site_done(Site *site) {
    for (ReportList list = 0; list < REPORT_LIST_COUNT; list++)
        json_decref(site->lists[list]);
    strv_done(&site->written);
}

static void write_head(Buffer *out, const char *title) {
    html(out,
         "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n" SIGNATURE "\n"
         "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
         "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
         "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
         "<title>%s</title>\n",
         title);
    buffer_printf(out, "<style>\n%s</style>\n</head>\n<body>\n", pages_style);
    html(out, "<h1>%s</h1>\n", title);
}

static int save(Site *site, const char *name, Buffer *page, Error *error) {
    AUTO_FREE char *path = path_join(site->directory, name);

    buffer_puts(page, "</body>\n</html>\n");
    strv_add(&site->written, name);
    const int r = file_replace(path, page->data, page->size, site->mode);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

/* The whole of a long text shows under the pointer. */
static void write_brief(Buffer *out, const char *brief, const char *whole) {
    html(out, "<span title='%s'>%s</span>", whole ?: "", brief ?: "");
}

static void write_region(Buffer *out, const json_t *row) {
    AUTO_FREE char *place = row_place(row), *function = coverage_brief_copy(row);
    const int64_t id = json_get_count(row, "file_id");

    html(out, "<td>%s</td><td class='place'>", output_number(json_get_count(row, "edges")).text);
    if (id != ABSENT)
        html(out, "<a href='file-%zu.html#L%zu'>", (size_t) id, (size_t) MAX(json_get_count(row, "line"), 1));
    write_brief(out, path_basename(place), place);
    buffer_puts(out, id != ABSENT ? "</a></td><td class='long'>" : "</td><td class='long'>");
    write_brief(out, function, json_get_text(row, "function"));
    buffer_puts(out, "</td>");
}

static void write_blocker(Buffer *out, const json_t *row) {
    AUTO_FREE char *next = coverage_brief_next(row);

    write_region(out, row);
    html(out, "<td class='place'>%s</td><td class='long'>%s</td>", next ?: "",
         json_get_text(row, "input") ?: "");
}

static void write_file(Buffer *out, const json_t *row) {
    html(out,
         "<td>%s</td><td>%s</td><td>%s</td><td>%s</td><td class='long'><a href='file-%zu.html'>%s</a></td>",
         row_percent(row).text, row_fraction(row, "edges").text, row_fraction(row, "lines").text,
         row_fraction(row, "functions").text, (size_t) json_get_count(row, "id"),
         json_get_text(row, "file") ?: "");
}

static void write_function(Buffer *out, const json_t *row) {
    html(out, "<td>%s</td><td>%s</td><td class='long'><a href='#L%zu'>%s</a></td>", row_percent(row).text,
         row_fraction(row, "edges").text, (size_t) MAX(json_get_count(row, "line"), 1),
         json_get_text(row, "function") ?: "");
}

/* headings is markup. Nothing is written for no rows. */
static void write_table(Buffer *out, const char *title, const char *headings, const json_t *rows,
                        void (*write_cells)(Buffer *out, const json_t *row)) {
    if (json_array_size(rows) == 0)
        return;
    html(out, "<h2>%s</h2>\n", title);
    buffer_printf(out, "<table>\n<tr>%s</tr>\n", headings);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        buffer_puts(out, "<tr>");
        write_cells(out, json_array_get(rows, i));
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(out, "</table>\n");
}

/* An object of arrays: the rows, by their text or number under key. */
static json_t *group_by(const json_t *rows, const char *key) {
    json_t *groups = must_have(json_object());

    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const ShortText number = output_number(json_get_count(row, key));
        const char *name = json_get_text(row, key) ?: number.text;
        if (!json_object_get(groups, name))
            (void) json_object_set_new(groups, name, must_have(json_array()));
        (void) json_array_append(json_object_get(groups, name), row);
    }
    return groups;
}

static int save_index(Site *site, Error *error) {
    const Subject *subject = site->subject;
    CLEANUP(buffer_done) Buffer page = { 0 };
    CLEANUP(strv_done) Strv totals = { 0 }, notes = { 0 };
    AUTO_FREE char *title = xasprintf("Coverage of %s", subject->name);
    AUTO_JSON json_t *by_reason = group_by(site->lists[REPORT_APART], "reason");

    write_head(&page, title);
    html(&page, "<p>Measured at %s.</p>\n", time_format(json_get_time(subject->report.summary, "time")).text);
    subject_totals(subject, &totals);
    STRV_FOREACH (line, &totals)
        html(&page, "<p>%s</p>\n", line);
    if (subject->advice)
        html(&page, "<p class='note'>Stuck: %s.</p>\n", json_get_text(subject->advice, "text"));
    subject_notes(subject, &notes);
    STRV_FOREACH (note, &notes)
        html(&page, "<p class='note'>Missing: %s</p>\n", note);

    write_table(&page, "Files", "<th>Cover<th>Edges<th>Lines<th>Functions<th>File", site->lists[REPORT_FILES],
                write_file);
    write_table(&page, "Blockers",
                "<th>Edges behind it<th>Place<th>Function<th>Never gets to<th>An input that gets there",
                site->lists[REPORT_BLOCKERS], write_blocker);
    for (Apart apart = 0; apart < APART_COUNT; apart++) {
        AUTO_FREE char *heading = subject_apart_heading(subject, apart);
        write_table(&page, heading ?: apart_names[apart], "<th>Edges<th>Place<th>Function",
                    json_object_get(by_reason, apart_names[apart]), write_region);
    }
    return save(site, INDEX, &page, error);
}

/* Without its end, and with spaces for tabs, which would be shown as control characters. */
static char *tidy_line(const char *text, size_t size) {
    AUTO_FREE char *whole = utf8_repair(text, size - (size > 0 && text[size - 1] == '\r'));
    Buffer line = { 0 };

    for (const char *at = whole; *at; at++)
        if (*at == '\t')
            buffer_printf(&line, "%*s", (int) (TAB_WIDTH - line.size % TAB_WIDTH), "");
        else
            buffer_append(&line, at, 1);
    return buffer_take(&line);
}

/* counts is the line's [line, measured_edges, total_edges], or NULL. */
static void write_line(Buffer *out, size_t number, const char *text, const json_t *counts,
                       const json_t *blockers) {
    const size_t reached = (size_t) json_integer_value(json_array_get(counts, 1));
    const size_t total = (size_t) json_integer_value(json_array_get(counts, 2));
    const char *class = reached == 0 ? "unreached" : reached < total ? "partly" : "reached";

    html(out, "<tr id='L%zu' class='%s%s'><th><a href='#L%zu'>%zu</a><td>", number, counts ? class : "",
         blockers ? " blocker" : "", number, number);
    if (counts)
        html(out, "%zu/%zu", reached, total);
    html(out, "<td><code>%s</code>", text);
    for (size_t i = 0; i < json_array_size(blockers); i++) {
        const json_t *blocker = json_array_get(blockers, i);
        AUTO_FREE char *next = coverage_brief_next(blocker);
        html(out, " <mark>blocker%s%s, edges behind it: %s</mark>", next ? " before " : "", next ?: "",
             output_number(json_get_count(blocker, "edges")).text);
    }
    buffer_puts(out, "</tr>\n");
}

static size_t number_of(const json_t *counts) {
    return (size_t) json_integer_value(json_array_get(counts, 0));
}

static void write_source(Buffer *out, const Buffer *source, const json_t *lines, const json_t *blockers) {
    const char *at = buffer_text(source), *end = at + source->size;
    size_t next = 0;

    for (size_t number = 1; at < end; number++) {
        const char *stop = memchr(at, '\n', (size_t) (end - at)) ?: end;
        AUTO_FREE char *text = tidy_line(at, (size_t) (stop - at));
        while (next < json_array_size(lines) && number_of(json_array_get(lines, next)) < number)
            next++;
        const json_t *counts = json_array_get(lines, next);
        write_line(out, number, text, number_of(counts) == number ? counts : NULL,
                   json_object_get(blockers, output_number((int64_t) number).text));
        at = stop + 1;
    }
}

static void write_without_source(Buffer *out, const json_t *lines, const json_t *blockers) {
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *counts = json_array_get(lines, i);
        write_line(out, number_of(counts), "", counts,
                   json_object_get(blockers, output_number((int64_t) number_of(counts)).text));
    }
}

static const char *why_no_source(const json_t *file) {
    const char *source = json_get_text(file, "source") ?: "";
    if (streq(source, "changed"))
        return "has changed since it was compiled";
    return streq(source, "too-large") ? "is too large to keep" : "was not found";
}

static int save_file(Site *site, const json_t *file, const json_t *functions, const json_t *blockers,
                     Error *error) {
    const int64_t id = json_get_count(file, "id");
    CLEANUP(buffer_done) Buffer page = { 0 }, source = { 0 };
    AUTO_JSON json_t *lines = NULL, *by_line = group_by(blockers, "line");
    AUTO_FREE char *name = xasprintf("file-%zu.html", (size_t) id);

    const int r = coverage_report_lines(&site->subject->report, id, &lines);
    if (r < 0)
        return error_set(error, r, "cannot read the lines of file %" PRId64 " in the report of %s: %m", id,
                         site->subject->name);
    const bool has_source = coverage_report_source(&site->subject->report, id, &source) == 0;

    write_head(&page, json_get_text(file, "file") ?: "");
    html(&page, "<p><a href='" INDEX "'>Coverage of %s</a>. Reached here: %s edges, %s lines.</p>\n",
         site->subject->name, row_fraction(file, "edges").text, row_fraction(file, "lines").text);
    if (!has_source)
        html(&page, "<p class='note'>The source %s, so only the lines' numbers are shown.</p>\n",
             why_no_source(file));
    buffer_puts(&page, "<h2>Source</h2>\n<p>Beside a line stands how many of the edges that begin on it are "
                       "reached.</p>\n<table class='source'>\n");
    if (has_source)
        write_source(&page, &source, lines, by_line);
    else
        write_without_source(&page, lines, by_line);
    buffer_puts(&page, "</table>\n");
    write_table(&page, "Functions", "<th>Cover<th>Edges<th>Function", functions, write_function);
    return save(site, name, &page, error);
}

static int save_files(Site *site, Error *error) {
    AUTO_JSON json_t *functions = group_by(site->lists[REPORT_FUNCTIONS], "file_id");
    AUTO_JSON json_t *blockers = group_by(site->lists[REPORT_BLOCKERS], "file_id");
    int r = 0;

    for (size_t i = 0; r == 0 && i < json_array_size(site->lists[REPORT_FILES]); i++) {
        const json_t *file = json_array_get(site->lists[REPORT_FILES], i);
        const ShortText id = output_number(json_get_count(file, "id"));
        r = save_file(site, file, json_object_get(functions, id.text), json_object_get(blockers, id.text),
                      error);
    }
    return r;
}

static bool is_our_page(const char *directory, const char *name) {
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    char start[256] = "";

    return fd >= 0 && read(fd, start, sizeof start - 1) > 0 && strstr(start, SIGNATURE);
}

/* Those of an earlier export, whose files this build does not have. */
static void remove_other_pages(const Site *site) {
    CLEANUP(strv_done) Strv names = { 0 };

    (void) directory_list(site->directory, &names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(site->directory, name);
        if (startswith(name, "file-") && !strv_contains(&site->written, name) &&
            is_our_page(site->directory, name))
            (void) unlink(path);
    }
}

int export_html(const Subject *subject, const char *directory, Error *error) {
    AUTO_FREE char *absolute = path_absolute(directory), *index = path_join(absolute, INDEX);
    const mode_t mask = umask(0);
    CLEANUP(site_done) Site site = { .subject = subject, .directory = absolute, .mode = 0666 & ~mask };
    int r = 0;

    (void) umask(mask);
    if (access(index, F_OK) == 0 && !is_our_page(absolute, INDEX))
        return error_set(error, -EEXIST, "%s is not a page of ours; name another directory", index);
    for (ReportList list = 0; r == 0 && list < REPORT_LIST_COUNT; list++)
        r = subject_rows(subject, list, &site.lists[list], error);
    if (r == 0 && (r = directory_make(absolute, 0777)) < 0)
        return error_set(error, r, "cannot make %s: %m", directory);
    r = r ?: save_files(&site, error) ?: save_index(&site, error);
    if (r == 0)
        remove_other_pages(&site);
    return r;
}
