/* An event in one line, for people. */
#pragma once

#include "event/json.h"

/* For the caller to free. NULL for an event that is not worth a notice. */
char *headline_of(const json_t *event);
