/* One binary may hold many targets, as those of bitcoinfuzz and Bitcoin Core do, of which the variable FUZZ
 * chooses one. The branches that make this choice lead to much unreached code, and no input can change them.
 */
#pragma once

#include "flow.h"

/* For each block, whether it belongs to the choice. ran is what ran_find() gives. The caller frees it. */
bool *dispatch_find(const Flow *flow, const uint32_t *ran);
