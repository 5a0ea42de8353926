/* What the campaigns' user must be granted to reach targets in a closed place, such as a home. */
#pragma once

#include "host/identity.h"
#include "target/target.h"

/* Adds shell commands that grant all that is lacking, and not only the first thing in the way.
 * targets is the list as we see it, outside identity_enter(). Changes nothing. */
void grants_find(Identity *identity, const Config *config, const TargetList *targets, Strv *commands);
