/* Plain names for the paths of an engine that hands its own command line to a shell unquoted. */
#pragma once

#include "runner/runner.h"

/* Where a path of the run has a blank or the like, wraps the command in a shell that opens it, and
 * names it by that descriptor in /proc instead. Otherwise changes nothing. */
void alias_unsafe_paths(Run *run);
