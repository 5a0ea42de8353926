#pragma once

#include "runner/runner.h"

/* The engines end a dictionary's lines only at LF, and know no byte-order mark or UTF-16: to them such
 * a file is broken or, worse, one long comment. This has a native engine read a plain copy instead. */
int dictionaries_make_plain(Run *run, Error *error);

/* The same for a container that has been created and not started, whether the file is in its image or in a
 * mount. Returns 1 if run->wrapper now mounts a plain copy over the file, so that the container must be
 * created again; otherwise 0 or a negative errno. */
int dictionaries_mount_plain(Run *run, const char *container, const char *working_dir, Error *error);
