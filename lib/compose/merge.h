/* How Compose lays one definition over another, for an override file, extends and include alike. */
#pragma once

#include "yaml/node.h"

/* Both are in canonical form, and either may be NULL. Maps merge by key, and lists are joined. Any other
 * value is replaced by that of over, and so is one that over tags with !reset or !override. */
const Node *compose_merge(NodePool *pool, const Node *base, const Node *over);
