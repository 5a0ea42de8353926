#pragma once

#include "event/json.h"

/* The function of a report's row without its types and parameters, which in C++ can fill a screen. NULL if
 * the row has none. The caller frees it. */
char *coverage_brief_function(const json_t *row);
