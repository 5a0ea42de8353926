/* Which blocks have run, though most have no counter. */
#pragma once

#include "flow.h"

/* For each block that some input has run, a reached edge of its module that shows this; for the others, NONE.
 * The caller frees it. */
uint32_t *ran_find(const Flow *flow);
