#include "db/survey.h"

#include "db/attempt.h"
#include "db/query.h"

enum {
    RECENT_MAX = 20
};

int survey_set_loaded(Db *db, int64_t campaign_id, const Strv *names) {
    AUTO_FREE char *text = json_format_strv(names);
    return db_run(db, "UPDATE campaign SET loaded_modules = ?2 WHERE id = ?1 AND loaded_modules IS NOT ?2",
                  INT(campaign_id), TEXT(text));
}

int survey_save(Db *db, int64_t campaign_id, const Survey *survey) {
    AUTO_FREE char *modules = survey->modules ? json_format(survey->modules) : NULL;
    return db_run(
        db,
        "UPDATE campaign SET (module_shares, module_problem, survey_stamp, survey_run_time, surveyed_at)"
        " = (?2, ?3, ?4, ?5, ?6) WHERE id = ?1",
        INT(campaign_id), TEXT(modules), TEXT(survey->problem), TEXT(survey->stamp), INT(survey->run_time),
        INT(time_now()));
}

int survey_list_recent(Db *db, const char *target, CampaignList *list) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };
    size_t count = 0;

    const int r = campaign_list_surveyed(db, target, RECENT_MAX, list);
    while (count < list->count &&
           (attempt_get_last(db, list->items[count++].id, &attempt) < 0 || attempt.modules))
        continue;
    while (list->count > count)
        campaign_done(&list->items[--list->count]);
    return r;
}
