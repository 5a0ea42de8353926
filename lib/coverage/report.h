/* A target's latest coverage report, which fuzz-measure keeps in STATE/coverage/TARGET. fuzz-cov(1) lists its
 * files and their keys, and fuzz-measure(8) what that adds to the summary.
 *
 * All of it comes from the target, so any key may be missing or of another type. A function that fails
 * returns a negative errno: -ENOENT for what is not there, -EBADMSG for what is not in its format, and
 * -EFBIG. */
#pragma once

#include "base/buffer.h"
#include "event/json.h"

#define REPORT_SUMMARY "summary.json"
#define REPORT_LCOV "coverage.lcov"
#define REPORT_FILE_SIZE_MAX (256 * MIB)

/* The files that hold an object on each line. */
typedef enum ReportList {
    REPORT_FILES,
    REPORT_FUNCTIONS,
    REPORT_BLOCKERS, /* the largest first */
    REPORT_APART,
    REPORT_LIST_COUNT,
} ReportList;

extern const char *const report_list_files[REPORT_LIST_COUNT];

/* Start it as { 0 }. What is read through one is never of two measurements: once the next has taken its
 * place, its files are not there. */
typedef struct CoverageReport {
    json_t *summary; /* an object; NULL unless it is open */
    int fd;
} CoverageReport;

/* -ENOENT if the target has no report, or if that is no name of a target. */
int coverage_report_open(const char *state, const char *target, CoverageReport *ret_report);
int coverage_report_open_path(const char *path, CoverageReport *ret_report);
void coverage_report_done(CoverageReport *report);

/* Calls visit for each object of a list, which it may keep a reference to, until it returns false. Lines
 * that are no objects are passed over, and a list that is not there is an empty one. */
typedef bool ReportVisitor(void *context, json_t *row);
int coverage_report_each(const CoverageReport *report, ReportList list, ReportVisitor *visit, void *context);

/* The first limit of them as an array; all with ABSENT. */
int coverage_report_rows(const CoverageReport *report, ReportList list, int64_t limit, json_t **ret_rows);

/* Of the source file with that id: its row of REPORT_FILES; its array of [line, measured_edges, total_edges];
 * and its bytes, which need not be UTF-8. */
int coverage_report_file(const CoverageReport *report, int64_t id, json_t **ret_row);
int coverage_report_lines(const CoverageReport *report, int64_t id, json_t **ret_lines);
int coverage_report_source(const CoverageReport *report, int64_t id, Buffer *source);

/* Appends the bytes of any file of the report, such as REPORT_LCOV. */
int coverage_report_read(const CoverageReport *report, const char *name, Buffer *contents);
