/* A coverage report as the API shows it. The report comes from the target, so only known keys with the right
 * types are passed on, and what is missing is null. None shows source, an input or the path of one. */
#pragma once

#include "coverage/report.h"

json_t *view_report_summary(const json_t *summary);
json_t *view_report_row(ReportList list, const json_t *row);

/* Those of lines that are three counts. */
json_t *view_report_lines(const json_t *lines);
