#pragma once

#include "engine/engine.h"

void libfuzzer_read_line(Signs *signs, const char *line);
