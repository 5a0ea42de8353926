/* Which build brought a bug. */
#include "base/text.h"
#include "db/bug.h"
#include "target/kept.h"
#include "triaged.h"

static bool is_news(Db *db, const Replay *replay, const char *signature) {
    CLEANUP(bug_done) Bug bug = { 0 };
    int64_t example_id, bug_id;

    return example_match(db, replay->target, signature, "", &example_id, &bug_id) == 0 &&
           (bug_id == ABSENT || (bug_get(db, bug_id, &bug) == 0 && bug.status == BUG_FIXED));
}

int replay_trace(Triage *triage, Replay *replay) {
    const char *signature = json_get_text(replay->finding, "signature");
    if (!signature || !is_news(triage->daemon.db, replay, signature))
        return 0;

    CLEANUP(kept_list_done) KeptList kept = kept_list(triage->daemon.config.state, replay->target);
    const bool is_flaky =
        json_get_count(replay->finding, "reproduced") < json_get_count(replay->finding, "runs");

    /* From the newest, since the target may be running a build that is none of ours. */
    LIST_FOREACH (build, &kept) {
        CLEANUP(replay_done) Replay older = { replay->target, replay->campaign_id, replay->input,
                                              .yields = replay->yields, .build = build->number };
        strv_add_all(&older.options, "replay", is_flaky ? "--runs=30" : "--runs=1");
        const int r = replay_run(triage, &older);
        if (r < 0 || !older.finding)
            return r;

        /* A build on which the input fails in another way is neither good nor bad. */
        const char *its = json_get_text(older.finding, "signature");
        if (its && streq(its, signature))
            str_replace(&replay->first_bad_revision, TAKE(build->revision));
        if (!its) {
            replay->last_good_revision = replay->first_bad_revision ? TAKE(build->revision) : NULL;
            break;
        }
    }
    return 0;
}
