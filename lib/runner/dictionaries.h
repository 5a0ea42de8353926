#pragma once

#include "runner/runner.h"

/* The engines end a dictionary's lines only at LF, and know no byte-order mark or UTF-16: to them such
 * a file is broken or, worse, one long comment. This has a native engine read a plain copy instead. */
int dictionaries_make_plain(Run *run, Error *error);
