/* What the user's flags leave for the policy to decide, and the flags that carry out its levers. */
#pragma once

#include "engine/engine.h"

/* The levers that the target's engine has a flag for, but for those flags that the target is given already. A
 * container or a script has none, since we cannot tell what it passes to its engine. */
unsigned flags_free_levers(const Target *target);

/* Adds the flags of those levers. dictionary is the path for that lever. */
void flags_pull_levers(Target *target, unsigned levers, const char *dictionary);

/* Adds the flag that makes the engine's starts cheaper, unless the target is given it already. */
void flags_add_thrift(Target *target);

/* Whether the engine has been told to end after so many runs or seconds. A restart would begin that
 * count again. */
bool flags_have_limit(const Engine *engine, const EngineSetup *setup);
