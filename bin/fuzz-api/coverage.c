/* A target's latest coverage report. No path from a request is opened: a file is named by its id in the
 * report, and an input by its digest. */
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "campaign/advice.h"
#include "coverage-search.h"
#include "coverage-views.h"
#include "digest/digest.h"
#include "handlers.h"

/* fuzz-cov measures none that is larger. */
#define INPUT_SIZE_MAX (64 * MIB)

static const char *target_of(const Exchange *x) {
    return x->words.items[0];
}

/* Passes on the result of reading the report. Its files go when the next takes its place. */
static int check_report(Exchange *x, int r) {
    if (r >= 0)
        return 0;
    if (r == -ENOENT || r == -ESTALE)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "the coverage report of %s is being replaced, or lacks a file; try again",
                      target_of(x));
    return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE,
                  "cannot read the coverage report of %s: %s; 'fuzz-measure %s' makes another", target_of(x),
                  r == -EBADMSG || r == -EBADFD ? "it is damaged" : strerror(-r), target_of(x));
}

/* Leaves it closed if the target has none. */
static int open_if_any(Exchange *x, CoverageReport *report) {
    const int r = coverage_report_open(x->loaded->config.state, target_of(x), report);
    return r == -ENOENT ? 0 : check_report(x, r);
}

static int open_report(Exchange *x, CoverageReport *report) {
    if (open_if_any(x, report) < 0)
        return REFUSED;
    return report->summary
               ? 0
               : refuse(x, MHD_HTTP_NOT_FOUND, "%s has no coverage report; 'fuzzctl coverage %s' makes one",
                        target_of(x), target_of(x));
}

int get_coverage_summary(Exchange *x) {
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    json_t *advice = NULL;

    if (open_if_any(x, &report) < 0)
        return REFUSED;
    (void) backend_load_targets(x->backend);
    int r = campaign_get_by_target(x->db, target_of(x), &campaign);
    if (r == 0)
        r = advice_find(x->db, &campaign, backend_target(x->backend, target_of(x)), &advice);
    if (r < 0 && r != -ENOENT)
        return check_db(x, r);
    return reply_json(x, MHD_HTTP_OK,
                      json_pack("{s:o?, s:o?}", "advice", advice, "report",
                                report.summary ? view_report_summary(report.summary) : NULL));
}

static int query_search(Exchange *x, RowSearch *search) {
    static const char *const reasons[] = { "uncalled", "indirect", NULL };
    const char *sort = row_order_names[ORDER_STORED];

    search->part = exchange_query(x, "search");
    search->file = exchange_query(x, "file");
    search->limit = PAGE_ROWS_MAX;
    if (query_integer(x, "offset", 0, INT32_MAX, &search->offset) < 0 ||
        query_integer(x, "limit", 1, PAGE_ROWS_MAX, &search->limit) < 0)
        return REFUSED;
    if (search->list == REPORT_APART)
        return query_choice(x, "reason", reasons, &search->reason);
    if (search->list == REPORT_BLOCKERS)
        return 0;
    if (query_choice(x, "sort", row_order_names, &sort) < 0)
        return REFUSED;
    search->order = (RowOrder) name_lookup(row_order_names, ORDER_COUNT, sort);
    return query_boolean(x, "reverse", &search->reverse);
}

static int reply_list(Exchange *x, ReportList list) {
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    AUTO_JSON json_t *rows = NULL;
    RowSearch search = { .list = list };
    int64_t count = 0;

    if (query_search(x, &search) < 0 || open_if_any(x, &report) < 0 ||
        (report.summary && check_report(x, report_search(&report, &search, &rows, &count)) < 0))
        return REFUSED;
    json_t *shown = must_have(json_array());
    for (size_t i = 0; i < json_array_size(rows); i++)
        (void) json_array_append_new(shown, view_report_row(list, json_array_get(rows, i)));
    return reply_json(x, MHD_HTTP_OK, json_pack("{s:I, s:o}", "count", (json_int_t) count, "rows", shown));
}

int get_covered_files(Exchange *x) {
    return reply_list(x, REPORT_FILES);
}

int get_covered_functions(Exchange *x) {
    return reply_list(x, REPORT_FUNCTIONS);
}

int get_blockers(Exchange *x) {
    return reply_list(x, REPORT_BLOCKERS);
}

int get_code_apart(Exchange *x) {
    return reply_list(x, REPORT_APART);
}

/* Opens the report, and gives its row for the file that the path names. */
static int path_file(Exchange *x, CoverageReport *report, json_t **ret_file) {
    int64_t id;

    if (path_id(x, 1, "file", &id) < 0 || open_report(x, report) < 0)
        return REFUSED;
    const int r = coverage_report_file(report, id, ret_file);
    return r == -ENOENT ? refuse(x, MHD_HTTP_NOT_FOUND, "the measured build of %s has no file %" PRId64,
                                 target_of(x), id)
                        : check_report(x, r);
}

int get_source_lines(Exchange *x) {
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    AUTO_JSON json_t *file = NULL, *lines = NULL;

    if (path_file(x, &report, &file) < 0 ||
        check_report(x, coverage_report_lines(&report, json_get_count(file, "id"), &lines)) < 0)
        return REFUSED;
    return reply_json(x, MHD_HTTP_OK, view_report_lines(lines));
}

int get_source(Exchange *x) {
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    CLEANUP(buffer_done) Buffer source = { 0 };
    AUTO_JSON json_t *file = NULL;

    if (path_file(x, &report, &file) < 0)
        return REFUSED;
    const int64_t id = json_get_count(file, "id");
    const char *kept = json_get_text(file, "source") ?: "missing";
    if (!streq(kept, "kept"))
        return refuse(x, MHD_HTTP_NOT_FOUND, "the report does not have the source of %s: %s",
                      json_get_text(file, "file") ?: "that file", kept);
    if (check_report(x, coverage_report_source(&report, id, &source)) < 0)
        return REFUSED;
    (void) reply_buffer(x, MHD_HTTP_OK, TYPE_BYTES, &source);
    reply_header(x, "Content-Disposition", "attachment; filename=\"source-%" PRId64 "\"", id);
    return 0;
}

typedef struct InputSearch {
    const char *sha256;
    char *path;
} InputSearch;

static bool find_input(void *context, json_t *blocker) {
    InputSearch *search = context;
    if (streq_or_null(json_get_text(blocker, "input_sha256"), search->sha256))
        search->path = xstrdup(json_get_text(blocker, "input"));
    return !search->path;
}

/* The target can write in its corpus, so a file's name proves nothing. */
static bool has_digest(int fd, const char *sha256) {
    Digester digester = digester_new();
    const int64_t size = lseek(fd, 0, SEEK_END);
    return size >= 0 && size <= INPUT_SIZE_MAX && digester_read(&digester, fd, size) == 0 &&
           streq(digester_result(&digester).sha256, sha256);
}

int get_blocker_input(Exchange *x) {
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    InputSearch search = { .sha256 = x->words.items[1] };

    if (open_report(x, &report) < 0 ||
        check_report(x, coverage_report_each(&report, REPORT_BLOCKERS, find_input, &search)) < 0)
        return REFUSED;
    AUTO_FREE char *path = search.path;
    if (!path)
        return refuse(x, MHD_HTTP_NOT_FOUND, "no blocker of %s has the input '%s'", target_of(x),
                      search.sha256);
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    if (fd < 0 || !has_digest(fd, search.sha256))
        return refuse(
            x, MHD_HTTP_NOT_FOUND, "cannot read the input %s: %s; 'fuzz-measure %s' names another", path,
            fd >= 0 || fd == -EBADFD || fd == -ELOOP ? "it has changed since it was measured" : strerror(-fd),
            target_of(x));
    /* libmicrohttpd wants a descriptor that blocks. */
    (void) fcntl(fd, F_SETFL, 0);
    (void) reply_with(x, MHD_HTTP_OK, TYPE_BYTES, response_from_file(take_fd(&fd)));
    reply_header(x, "Content-Disposition", "attachment; filename=\"input-%.8s\"", search.sha256);
    return 0;
}
