#include "db/survey.h"

#include "db/query.h"

int survey_set_loaded(Db *db, int64_t campaign_id, const Strv *names) {
    AUTO_FREE char *text = json_format_strv(names);
    return db_run(db, "UPDATE campaign SET loaded_modules = ?2 WHERE id = ?1 AND loaded_modules IS NOT ?2",
                  INT(campaign_id), TEXT(text));
}

int survey_save(Db *db, int64_t campaign_id, const Survey *survey) {
    AUTO_FREE char *shares = survey->shares ? json_format(survey->shares) : NULL;
    return db_run(
        db,
        "UPDATE campaign SET (module_shares, module_problem, survey_stamp, survey_run_time, surveyed_at)"
        " = (?2, ?3, ?4, ?5, ?6) WHERE id = ?1",
        INT(campaign_id), TEXT(shares), TEXT(survey->problem), TEXT(survey->stamp), INT(survey->run_time),
        INT(time_now()));
}

int survey_get_last(Db *db, const char *target, Campaign *campaign) {
    int64_t id = ABSENT;
    const int r = db_integer(db, &id,
                             "SELECT id FROM campaign WHERE target = ?1 AND module_shares IS NOT NULL"
                             " ORDER BY surveyed_at DESC LIMIT 1",
                             TEXT(target));
    return r ?: campaign_get(db, id, campaign);
}
