/* Decides whose code each frame runs: the runtime's, the target's, or unknown. See "Frames" in
 * fuzz-triage(1). */
#pragma once

#include "signature/report.h"

/* Sets the owner of each frame, and of the failure's origin. */
void report_find_owners(Report *report);
