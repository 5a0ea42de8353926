/* Which build brought a bug. */
#include "base/text.h"
#include "job.h"
#include "target/kept.h"

int finding_trace(JobContext *job, Finding *finding) {
    CLEANUP(kept_list_done) KeptList kept =
        kept_list_variant(&job->triage->daemon.config, finding->target, finding->variant);

    /* Start with the newest kept build, since the build that the target runs may not be a kept one. */
    LIST_FOREACH (build, &kept) {
        CLEANUP(finding_done) Finding older = finding_again(finding);
        const int r =
            finding_replay(job, &older, finding->reproduced < finding->runs ? FLAKY_RUNS : 1, build->number);
        if (r < 0)
            return r == -EAGAIN ? 0 : r;

        if (!older.report) {
            finding->last_good_revision = finding->first_bad_revision ? TAKE(build->revision) : NULL;
            break;
        }
        /* A build on which the input fails in another way is neither good nor bad. One made by hand has no
         * revision, and must not erase that of a later one. */
        if (streq(older.signature.id, finding->signature.id) && build->revision)
            str_replace(&finding->first_bad_revision, TAKE(build->revision));
    }
    return 0;
}
