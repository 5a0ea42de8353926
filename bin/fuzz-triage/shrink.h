/* The search for a smaller input. The caller says which candidates will do. */
#pragma once

#include "base/buffer.h"

/* Returns 1 if the candidate will do, 0 if not, or a negative errno that ends the search. */
typedef int ShrinkTest(const Buffer *candidate, void *context);

/* Removes bytes from input while it passes the test, and tests no content twice. Returns 0 once no
 * single byte can go, or the test's error; input is then the smallest so far. */
int shrink(Buffer *input, ShrinkTest *test, void *context);
