/* Who owns a source's folder, and which commit it holds. */
#include "base/text.h"
#include "build/checkout.h"
#include "build/origin.h"
#include "update.h"

int folder_examine(SourceWork *work) {
    const int r = origin_find_owner(work->source, work->folder, &work->owner, &work->error);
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
