/* What sort of failure a report shows, whichever build has printed it. */
#pragma once

#include "signature/report.h"
#include "signature/signature.h"

/* The owners of the report's frames must be known. */
Nature nature_of(const Report *report);
