/* Root does not run a native target itself: the owner of the state directory does, as in a campaign. */
#pragma once

#include "base/user.h"
#include "runner/runner.h"

/* *owner starts as our own user. It is replaced if another is to replay the target. */
int owner_of_replay(const Config *config, const Target *target, Owner *owner, Error *error);

/* Becomes that user for good, and sees that they can run the target. */
int owner_switch_to(Owner owner, const Config *config, const Target *target, Error *error);
