/* The targets that entries of targets: define themselves, by command: or by variants:. */
#pragma once

#include "target/source.h"

void own_targets_read(Scan *scan);
