/* Tells which frames are surely the target's, by what else the report shows. */
#pragma once

#include "signature/report.h"

/* Sets the owner of each frame, and of the failure's origin. */
void report_find_owners(Report *report);
