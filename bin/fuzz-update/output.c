/* $OUT: where a Go module's programs are built. That is neither in the module, which is to stay as it
 * is, nor in the state directory, where the module's owner may not write. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "update.h"

int output_open(SourceWork *work) {
    if (!recipe_needs_output(work->source))
        return 0;

    const char *parent = getenv("TMPDIR");
    AUTO_FREE char *home = path_join(parent && parent[0] == '/' ? parent : "/tmp", "fuzz-update.XXXXXX");
    if (!mkdtemp(home))
        return error_set(&work->error, negative_errno(), "cannot make %s: %m", home);

    /* A kept build gets links to everything beside its folder, except hidden names. So this name is
     * hidden. */
    work->output = path_join(home, ".out");
    if (mkdir(work->output, 0700) < 0 || chmod(home, 0711) < 0 ||
        (geteuid() == 0 && chown(work->output, work->owner.uid, work->owner.gid) < 0))
        return error_set(&work->error, negative_errno(), "cannot make %s: %m", work->output);
    return 0;
}

void output_close(SourceWork *work) {
    AUTO_FREE char *home = work->output ? path_dirname(work->output) : NULL;

    if (home)
        (void) directory_remove(home);
    str_replace(&work->output, NULL);
}
