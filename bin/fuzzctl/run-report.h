/* What run says of a campaign that has ended. */
#pragma once

#include "campaign/summary.h"
#include "verbs.h"

void run_report(const Call *call, const Target *target, const Summary *summary);

/* Whether any of its artifacts is more than a slow input. */
bool summary_has_finding(const Summary *summary);
