/* Regular expressions that a user wrote. */
#pragma once

#include "base/error.h"

/* Returns how many groups the pattern has, or -EINVAL and why it is no extended regular expression. */
int pattern_check(const char *pattern, Error *error);
