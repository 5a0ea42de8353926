#pragma once

#include "config/config.h"

/* Makes a missing state directory for the user fuzzpipe, if we are root and it is the system's. One
 * that root made for itself would be closed to the units. */
void state_directory_prepare(const Config *config);
