/* Running each module of a differential campaign alone on a sample of its corpus. A driver silently skips a
 * module that gives no answer, so nothing else shows that a campaign has stopped comparing. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/resolve.h"
#include "db/survey.h"
#include "health.h"
#include "sample.h"

/* These are in a campaign's run time. The corpus changes most at first, so surveys come after 5 s, 20 s, 80 s
 * and so on, and later once an hour. */
#define FIRST_SURVEY (5 * SECOND)
#define SURVEY_FACTOR 4
#define SURVEY_INTERVAL_MAX HOUR
#define YOUNG_RUN_TIME (20 * SECOND)

enum {
    SAMPLE_SIZE = 128,
    /* Most of a corpus may be inputs that every module refuses, so a silent module is tried again on this
     * many. */
    CONFIRMING_SAMPLE_SIZE = 4096,
};

typedef struct SurveyJob {
    Campaign campaign; /* as it was at the start */
    Target target;
    Finding subject; /* holds the stamp of the build */
    InputSample sample;
    CampaignList recent;
    json_t *before;

    json_t *rates; /* empty if there is no input, or the fuzzer does not show who answers */
    char *problem;
    bool has_stopped; /* a module has newly stopped answering */
} SurveyJob;

static void survey_job_done(SurveyJob *work) {
    campaign_done(&work->campaign);
    target_done(&work->target);
    finding_done(&work->subject);
    input_sample_done(&work->sample);
    campaign_list_done(&work->recent);
    json_decref(work->before);
    json_decref(work->rates);
    free(work->problem);
}

bool survey_is_due(Triage *triage, const Campaign *campaign) {
    const int64_t last = campaign->survey_run_time;

    if (!campaign->loaded_modules || !build_stamp(triage, campaign->target, campaign->id, NULL, false))
        return false;
    if (campaign->survey_stamp &&
        !build_is(triage, campaign->target, campaign->id, NULL, campaign->survey_stamp))
        return true;
    if (campaign->ended_at != ABSENT)
        return campaign->run_time > last;
    return campaign->run_time >= MAX(FIRST_SURVEY, MIN(last * SURVEY_FACTOR, last + SURVEY_INTERVAL_MAX));
}

static char *problem_without_rates(const SurveyJob *work) {
    CLEANUP(strv_done) Strv loaded = { 0 };

    json_parse_strv(work->campaign.loaded_modules, &loaded);
    if (loaded.count < 2)
        return health_too_few_loaded(loaded.count == 1 ? loaded.items[0] : NULL);
    return work->sample.failure ? xasprintf("its modules cannot be checked: %s", work->sample.failure) : NULL;
}

static int take_survey(JobContext *job, SurveyJob *work, size_t sample_size) {
    const Campaign *campaign = &work->campaign;
    const CampaignList *recent = &work->recent;

    (void) json_array_clear(work->rates);
    int r = input_sample_take(job, &work->target, sample_size, &work->sample);
    if (r == 0 && work->sample.paths.count > 0)
        r = finding_survey(job, &work->subject, &work->sample.paths, work->rates);
    if (r < 0)
        return r;
    if (json_get_count(json_array_get(work->rates, 0), "inputs") <= 0) {
        (void) json_array_clear(work->rates);
        str_replace(&work->problem, problem_without_rates(work));
        return 0;
    }

    const bool is_new_build =
        recent->count == 0 || !streq(recent->items[0].survey_stamp, work->subject.stamp);
    if (!target_chosen_modules(&job->triage->daemon.config, &work->target))
        health_add_departed(work->rates, work->before, is_new_build);
    work->has_stopped = health_mark_stopped(work->rates, work->before, !work->sample.is_partial);
    str_replace(&work->problem, health_problem(work->rates, campaign->ended_at == ABSENT &&
                                                                campaign->run_time < YOUNG_RUN_TIME));
    return 0;
}

static int file_survey(Db *db, const SurveyJob *work) {
    const Campaign *campaign = &work->campaign;
    const Survey survey = { .modules = json_array_size(work->rates) > 0 ? work->rates : NULL,
                            .problem = work->problem,
                            .stamp = work->subject.stamp,
                            .run_time = campaign->run_time };

    int r = survey_save(db, campaign->id, &survey);
    /* A module can answer again without a new build, as when a missing library is installed. */
    if (r == 0 && health_has_more_answering(work->rates, work->before))
        r = example_recheck_silent(db, campaign->target);
    if (r < 0 || !survey.problem || (campaign->module_problem && !work->has_stopped))
        return r;
    return silence_announce(db, campaign->target, campaign->id, survey.problem,
                            json_pack("{s:O}", "module_shares", work->rates));
}

int job_survey(JobContext *job, int64_t campaign_id) {
    CLEANUP(survey_job_done) SurveyJob work = { .rates = must_have(json_array()) };
    AUTO_FREE char *selector = xasprintf("%" PRId64, campaign_id);
    const Daemon *daemon = &job->triage->daemon;

    if (campaign_resolve(&daemon->config, daemon->db, selector, &work.campaign, &work.target, &job->problem) <
        0)
        return -EAGAIN;
    const char *target = work.campaign.target;
    work.subject =
        (Finding){ .target = target,
                   .campaign_id = campaign_id,
                   .stamp = xstrdup(build_stamp(job->triage, target, campaign_id, NULL, false) ?: "") };

    int r = survey_list_recent(daemon->db, target, &work.recent);
    work.before = health_latest_rates(&work.recent);
    r = r ?: take_survey(job, &work, SAMPLE_SIZE);
    if (r == 0 && work.sample.is_partial &&
        (work.problem || health_has_more_answering(work.before, work.rates)))
        r = take_survey(job, &work, CONFIRMING_SAMPLE_SIZE);
    if (r < 0)
        return r;
    r = db_begin(daemon->db, TRANSACTION_DURABLE);
    return db_end(daemon->db, r ?: file_survey(daemon->db, &work));
}
