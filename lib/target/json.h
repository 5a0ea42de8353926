/* A target as fuzz-targets(1) describes it. */
#pragma once

#include "event/json.h"
#include "target/target.h"

json_t *target_to_json(const Target *target);
