/* Who owns a source's folder, and which commit it holds. */
#include "base/text.h"
#include "build/checkout.h"
#include "update.h"

static int find_owner(SourceWork *work) {
    const int r = owner_find(work->folder, &work->owner);
    if (r == -EXDEV)
        return error_set(&work->error, r,
                         "%s: %s leads through a link that its owner did not make; name the real folder",
                         work->source->origin, work->folder);
    if (r < 0)
        return error_set(&work->error, r,
                         "%s: cannot run commands in %s: %m; name the project's folder in checkout:",
                         work->source->origin, work->folder);
    if (work->owner.uid != geteuid() && geteuid() != 0)
        return error_set(&work->error, -EPERM, "%s is another user's; run this as its owner, or as root",
                         work->folder);
    return 0;
}

int folder_examine(SourceWork *work) {
    const int r = find_owner(work);
    if (r < 0)
        return r;

    const Workspace workspace = { .directory = work->folder,
                                  .owner = &work->owner,
                                  .timeout = QUERY_TIMEOUT };
    Commit commit;
    Error not_a_checkout;

    const bool has_commit = checkout_head(&workspace, &commit, &not_a_checkout) == 0;
    work->dirty = checkout_is_dirty(&workspace);
    str_replace(&work->revision, NULL);
    if (has_commit)
        work->revision = xasprintf("%s%s", commit.name, work->dirty ? "-dirty" : "");
    if (has_commit && work->source->variant) {
        str_replace(&work->checkout, checkout_top(&workspace));
        str_replace(&work->first_commit, checkout_first_commit(&workspace));
        work->committed_at = commit.time;
    }
    return 0;
}
