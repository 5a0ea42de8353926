/* The counters that libFuzzer uses and that are in none of our tables. */
#pragma once

#include "tables.h"

/* output is what the process has printed while it started, with a NUL after its size bytes.
 * Returns their number, or ABSENT if libFuzzer has not said what it has loaded. */
int64_t unseen_count(const char *output, size_t size, const Tables *tables);
