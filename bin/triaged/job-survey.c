/* Running each module of a differential campaign alone on a sample of its corpus. A driver passes over a
 * module that gives no answer in silence, so nothing else shows that a campaign has stopped comparing. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/resolve.h"
#include "db/survey.h"
#include "health.h"
#include "sample.h"

/* In a campaign's run time. The corpus changes most at first, so each survey comes this many times later. */
#define FIRST_SURVEY (5 * SECOND)
#define SURVEY_FACTOR 4
#define SURVEY_INTERVAL_MAX HOUR
#define YOUTH (20 * SECOND)

enum {
    SAMPLE_SIZE = 128,
    /* Most of a corpus may be inputs that every module refuses, so silence must show on this many too. */
    CONFIRMING_SAMPLE_SIZE = 4096,
};

typedef struct Surveying {
    Campaign campaign; /* as it was at the start */
    Target target;
    Finding subject; /* holds the stamp of the build */
    InputSample sample;
    CampaignList recent;
    json_t *before;

    json_t *shares; /* empty if there is no input, or the fuzzer does not show who answers */
    char *problem;
    bool has_stopped; /* a module has, only now */
} Surveying;

static void surveying_done(Surveying *surveying) {
    campaign_done(&surveying->campaign);
    target_done(&surveying->target);
    finding_done(&surveying->subject);
    input_sample_done(&surveying->sample);
    campaign_list_done(&surveying->recent);
    json_decref(surveying->before);
    json_decref(surveying->shares);
    free(surveying->problem);
}

bool survey_is_due(Triage *triage, const Campaign *campaign) {
    const int64_t last = campaign->survey_run_time;

    if (!campaign->loaded_modules || !build_stamp(triage, campaign->target, campaign->id, false))
        return false;
    if (campaign->survey_stamp && !build_is(triage, campaign->target, campaign->id, campaign->survey_stamp))
        return true;
    if (campaign->ended_at != ABSENT)
        return campaign->run_time > last;
    return campaign->run_time >= MAX(FIRST_SURVEY, MIN(last * SURVEY_FACTOR, last + SURVEY_INTERVAL_MAX));
}

static char *problem_without_shares(const Surveying *surveying) {
    CLEANUP(strv_done) Strv loaded = { 0 };

    json_parse_strv(surveying->campaign.loaded_modules, &loaded);
    if (loaded.count < 2)
        return health_too_few_loaded(loaded.count == 1 ? loaded.items[0] : NULL);
    return surveying->sample.failure
               ? xasprintf("its modules cannot be checked: %s", surveying->sample.failure)
               : NULL;
}

static int take_survey(JobContext *job, Surveying *surveying, size_t sample_size) {
    const Campaign *campaign = &surveying->campaign;
    const CampaignList *recent = &surveying->recent;

    (void) json_array_clear(surveying->shares);
    int r = input_sample_take(job, &surveying->target, sample_size, &surveying->sample);
    if (r == 0 && surveying->sample.paths.count > 0)
        r = finding_survey(job, &surveying->subject, &surveying->sample.paths, surveying->shares);
    if (r < 0)
        return r;
    if (json_get_count(json_array_get(surveying->shares, 0), "inputs") <= 0) {
        (void) json_array_clear(surveying->shares);
        str_replace(&surveying->problem, problem_without_shares(surveying));
        return 0;
    }

    const bool is_new_build =
        recent->count == 0 || !streq(recent->items[0].survey_stamp, surveying->subject.stamp);
    if (!target_chosen_modules(&job->triage->daemon.config, &surveying->target))
        health_add_departed(surveying->shares, surveying->before, is_new_build);
    surveying->has_stopped =
        health_mark_stopped(surveying->shares, surveying->before, !surveying->sample.is_partial);
    str_replace(&surveying->problem, health_problem(surveying->shares, campaign->ended_at == ABSENT &&
                                                                           campaign->run_time < YOUTH));
    return 0;
}

static int file_survey(Db *db, const Surveying *surveying) {
    const Campaign *campaign = &surveying->campaign;
    const Survey survey = { .modules = json_array_size(surveying->shares) > 0 ? surveying->shares : NULL,
                            .problem = surveying->problem,
                            .stamp = surveying->subject.stamp,
                            .run_time = campaign->run_time };

    int r = survey_save(db, campaign->id, &survey);
    /* A library that was missing can come back while the program stays as it is. */
    if (r == 0 && health_has_more_answering(surveying->shares, surveying->before))
        r = example_recheck_silent(db, campaign->target);
    if (r < 0 || !survey.problem || (campaign->module_problem && !surveying->has_stopped))
        return r;
    return silence_announce(db, campaign->target, campaign->id, survey.problem,
                            json_pack("{s:O}", "module_shares", surveying->shares));
}

int job_survey(JobContext *job, int64_t campaign_id) {
    CLEANUP(surveying_done) Surveying surveying = { .shares = must_have(json_array()) };
    AUTO_FREE char *word = xasprintf("%" PRId64, campaign_id);
    const Daemon *daemon = &job->triage->daemon;

    if (campaign_resolve(&daemon->config, daemon->db, word, &surveying.campaign, &surveying.target,
                         &job->problem) < 0)
        return -EAGAIN;
    const char *target = surveying.campaign.target;
    surveying.subject =
        (Finding){ .target = target,
                   .campaign_id = campaign_id,
                   .stamp = xstrdup(build_stamp(job->triage, target, campaign_id, false) ?: "") };

    int r = survey_list_recent(daemon->db, target, &surveying.recent);
    surveying.before = health_latest_shares(&surveying.recent);
    r = r ?: take_survey(job, &surveying, SAMPLE_SIZE);
    if (r == 0 && surveying.sample.is_partial &&
        (surveying.problem || health_has_more_answering(surveying.before, surveying.shares)))
        r = take_survey(job, &surveying, CONFIRMING_SAMPLE_SIZE);
    if (r < 0)
        return r;
    r = db_begin(daemon->db, TRANSACTION_DURABLE);
    return db_end(daemon->db, r ?: file_survey(daemon->db, &surveying));
}
