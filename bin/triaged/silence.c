/* Telling people of modules that do not answer. */
#include <inttypes.h>

#include "db/notice.h"
#include "job.h"

int silence_announce(Db *db, const char *target, int64_t campaign_id, const char *problem, json_t *facts) {
    AUTO_JSON json_t *event = event_new("modules", time_now(), &(EventOrigin){ target, campaign_id, ABSENT });
    json_put_text(event, "problem", problem);
    (void) json_object_update_new(event, facts);
    return notice_add(db, event);
}

/* A survey reports a module that no longer answers any input. The notice here covers the other cases: a
 * module that declines only this input, and a target that has had no campaign to survey. */
int silence_note(Db *db, Example *example, const Strv *silent) {
    CLEANUP(campaign_list_done) CampaignList surveyed = { 0 };
    const bool is_news = !example->silent_modules && silent->count > 0 && example_is_open(example);

    str_replace(&example->silent_modules,
                silent->count > 0 && !example->passes ? json_format_strv(silent) : NULL);
    const int r = is_news ? campaign_list_surveyed(db, example->target, 1, &surveyed) : 0;
    if (r < 0 || !is_news || (surveyed.count > 0 && surveyed.items[0].module_problem))
        return r;
    AUTO_FREE char *why = silence_describe(example->silent_modules);
    AUTO_FREE char *problem = xasprintf("bug %" PRId64 " stays open: %s", example->bug_id, why);
    return silence_announce(db, example->target, example->campaign_id, problem,
                            json_pack("{s:I}", "bug_id", (json_int_t) example->bug_id));
}
