/* What YAML makes of a value that is written without quotes. */
#pragma once

#include "yaml/node.h"

/* The text as Compose hands it on, for the caller to free. Without quotes, True becomes true, 0x10
 * becomes 16, 010 becomes 8, and 1.50 becomes 1.5. */
char *scalar_canonical(const Node *node);
