#pragma once

#include "engine/engine.h"

/* Within Places.work. The launcher collects findings from GO_FINDINGS, as from a worker of AFL++. */
#define GO_HOME "go"
#define GO_FINDINGS GO_HOME "/crashes"
#define GO_CACHE GO_HOME "/cache"
#define GO_MODULE GO_HOME "/module"

/* Engine.lay_out. */
int go_lay_out(const EngineSetup *setup, const Target *target, const char *work, Error *error);

/* Returns whether the line is one of Go's fuzzing, and so needs no other reader. */
bool go_read_line(Signs *signs, const char *line);
