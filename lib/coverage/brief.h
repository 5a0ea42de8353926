#pragma once

#include "event/json.h"

/* The function of a report's row without its types and parameters, which in C++ can fill a screen. NULL if
 * the row has none. The caller frees it. */
char *coverage_brief_function(const json_t *row);

/* The same, and the function that it is inlined in. Other copies of a blocker's line may well be passed. */
char *coverage_brief_copy(const json_t *row);

/* Where a blocker's unreached code begins, as NAME:LINE; or NULL. It tells the cases of a switch apart. The
 * caller frees it. */
char *coverage_brief_next(const json_t *blocker);
