/* Which parts of a report make its key, for each kind of failure. */
#pragma once

#include "signature/key.h"

/* Adds where the report's failure happened, by the failure's rule. */
void rule_add_location(BugKey *key, const Report *report, bool has_target);
