/* How much harm a failure may do. fuzz-triage(1) gives the rule. */
#pragma once

#include "signature/report.h"
#include "signature/signature.h"

/* Of a failure that is no mismatch. */
Severity severity_of(const Report *report, Nature nature);
