/* A report in a few lines. */
#pragma once

#include "base/strv.h"
#include "signature/report.h"

/* The lines that announce the failure, and then the frames that are not the runtime's. */
Strv brief_of(const Report *report);

/* The report without what the engine says of itself: its start-up, its frames, and ASan's map of shadow
 * memory. The caller frees it. */
char *report_without_engine(const char *report);
