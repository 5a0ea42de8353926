#include "coverage/report.h"

#include <fcntl.h>
#include <inttypes.h>

#include "base/error.h"
#include "base/file.h"
#include "base/splitter.h"
#include "base/target-name.h"
#include "state/layout.h"

#define ROW_SIZE_MAX (256 * KIB)
#define SUMMARY_SIZE_MAX MIB
#define LINES_SIZE_MAX (16 * MIB)
#define SOURCE_SIZE_MAX (4 * MIB)

const char *const report_list_files[REPORT_LIST_COUNT] = {
    [REPORT_FILES] = "files.jsonl",
    [REPORT_FUNCTIONS] = "functions.jsonl",
    [REPORT_BLOCKERS] = "blockers.jsonl",
    [REPORT_APART] = "apart.jsonl",
};

static int read_file(int directory, const char *name, int64_t limit, Buffer *contents) {
    AUTO_CLOSE int fd = file_open_regular(directory, name);
    return fd < 0 ? fd : fd_read_all(fd, (size_t) limit, contents);
}

static int read_json(int directory, const char *name, int64_t limit, json_type type, json_t **ret_value) {
    CLEANUP(buffer_done) Buffer text = { 0 };

    const int r = read_file(directory, name, limit, &text);
    if (r < 0)
        return r;
    AUTO_JSON json_t *value = json_loadb(buffer_text(&text), text.size, 0, NULL);
    if (!value || json_typeof(value) != type)
        return -EBADMSG;
    *ret_value = TAKE(value);
    return 0;
}

int coverage_report_open_path(const char *path, CoverageReport *ret_report) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    json_t *summary = NULL;

    const int r =
        fd < 0 ? negative_errno() : read_json(fd, REPORT_SUMMARY, SUMMARY_SIZE_MAX, JSON_OBJECT, &summary);
    if (r == 0)
        *ret_report = (CoverageReport){ summary, take_fd(&fd) };
    return r;
}

int coverage_report_open(const char *state, const char *target, CoverageReport *ret_report) {
    AUTO_FREE char *path = target_name_is_valid(target) ? layout_coverage(state, target) : NULL;
    return path ? coverage_report_open_path(path, ret_report) : -ENOENT;
}

void coverage_report_done(CoverageReport *report) {
    if (report->summary)
        closep(&report->fd);
    json_decref(TAKE(report->summary));
}

static bool visit_line(const Line *line, ReportVisitor *visit, void *context) {
    AUTO_JSON json_t *row = json_loadb(line->text, line->size, 0, NULL);
    return !json_is_object(row) || visit(context, row);
}

int coverage_report_each(const CoverageReport *report, ReportList list, ReportVisitor *visit, void *context) {
    CLEANUP(splitter_done) Splitter lines = { .limit = ROW_SIZE_MAX };
    AUTO_CLOSE int fd = file_open_regular(report->fd, report_list_files[list]);
    char block[16 * KIB];
    ssize_t got;
    Line line;

    if (fd < 0)
        return fd == -ENOENT && faccessat(report->fd, REPORT_SUMMARY, F_OK, 0) == 0 ? 0 : fd;
    while ((got = read(fd, block, sizeof block)) > 0) {
        const char *data = block;
        for (size_t size = (size_t) got; splitter_next(&lines, &data, &size, &line);)
            if (!visit_line(&line, visit, context))
                return 0;
    }
    if (got < 0)
        return negative_errno();
    if (splitter_finish(&lines, &line))
        (void) visit_line(&line, visit, context);
    return 0;
}

typedef struct Selection {
    json_t *rows;
    int64_t limit;
    int64_t id; /* ABSENT for any */
} Selection;

static bool select_row(void *context, json_t *row) {
    const Selection *selection = context;

    if (selection->limit != 0 && (selection->id == ABSENT || selection->id == json_get_count(row, "id")))
        (void) json_array_append(selection->rows, row);
    return (int64_t) json_array_size(selection->rows) != selection->limit;
}

int coverage_report_rows(const CoverageReport *report, ReportList list, int64_t limit, json_t **ret_rows) {
    AUTO_JSON json_t *rows = must_have(json_array());

    const int r = coverage_report_each(report, list, select_row, &(Selection){ rows, limit, ABSENT });
    if (r == 0)
        *ret_rows = TAKE(rows);
    return r;
}

int coverage_report_file(const CoverageReport *report, int64_t id, json_t **ret_row) {
    AUTO_JSON json_t *rows = must_have(json_array());

    const int r =
        id < 0 ? 0 : coverage_report_each(report, REPORT_FILES, select_row, &(Selection){ rows, 1, id });
    if (r < 0 || json_array_size(rows) == 0)
        return r ?: -ENOENT;
    *ret_row = json_incref(json_array_get(rows, 0));
    return 0;
}

int coverage_report_lines(const CoverageReport *report, int64_t id, json_t **ret_lines) {
    AUTO_FREE char *name = xasprintf("lines-%" PRId64 ".json", id);
    return read_json(report->fd, name, LINES_SIZE_MAX, JSON_ARRAY, ret_lines);
}

int coverage_report_source(const CoverageReport *report, int64_t id, Buffer *source) {
    AUTO_FREE char *name = xasprintf("source-%" PRId64 ".txt", id);
    return read_file(report->fd, name, SOURCE_SIZE_MAX, source);
}

int coverage_report_read(const CoverageReport *report, const char *name, Buffer *contents) {
    return read_file(report->fd, name, REPORT_FILE_SIZE_MAX, contents);
}
