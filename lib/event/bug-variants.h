/* The key "variants" of a bug, which says how each variant of its targets fares. campaign-db(1) describes it.
 */
#pragma once

#include "event/json.h"

/* The names of those that fail, each once, with commas; NULL if there are none. variants may be NULL. */
char *bug_variants_failing(const json_t *variants);

/* A line for each, from the key's JSON text; NULL for NULL. */
char *bug_variants_describe(const char *text);
