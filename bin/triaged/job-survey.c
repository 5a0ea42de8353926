/* Running each module of a differential campaign alone on a sample of its corpus. A driver passes over a
 * module that gives no answer in silence, so nothing else shows that a campaign has stopped comparing. */
#include <fcntl.h>
#include <inttypes.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/layout.h"
#include "campaign/resolve.h"
#include "corpus/folder.h"
#include "db/survey.h"
#include "health.h"
#include "job.h"

/* In a campaign's run time. The corpus changes most at first, so each survey comes this many times later. */
#define FIRST_SURVEY (5 * SECOND)
#define SURVEY_FACTOR 4
#define SURVEY_INTERVAL_MAX HOUR
#define YOUTH (20 * SECOND)

enum {
    REPRODUCERS_MAX = 8
};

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

/* The target can still write in its corpus, so the sample is of copies. A file that has gone is passed over.
 */
static void add_copy(const JobContext *job, int dir_fd, const char *name, Strv *sample) {
    AUTO_FREE char *copy = xasprintf("%s/sample-%zu", job->staging.path, sample->count);
    CLEANUP(buffer_done) Buffer contents = { 0 };

    if (artifact_read(dir_fd, name, &contents) == 0 &&
        file_replace(copy, buffer_text(&contents), contents.size, 0640) == 0)
        strv_take(sample, TAKE(copy));
}

/* Names are digests, so the first in their order are a fair sample, and stay much the same as the corpus
 * grows. */
static int sample_corpus(JobContext *job, const Target *target, Strv *sample) {
    const Config *config = &job->triage->daemon.config;
    CLEANUP(folder_done) Folder folder = FOLDER_INIT;
    CLEANUP(strv_done) Strv names = { 0 };

    int r = folder_locate(&folder, config, target, &job->problem);
    /* An engine without a minimiser has a corpus all the same. */
    if (r == -EOPNOTSUPP) {
        folder.path = xstrdup(target->corpus) ?: layout_corpus(config->state, target->name);
        r = 0;
    }
    r = r ?: folder_open_to_read(&folder, &job->problem);
    if (r < 0 || folder.fd < 0)
        return r;

    (void) directory_list(folder.handle, &names);
    strv_sort(&names);
    STRV_FOREACH (name, &names)
        if (sample->count < SURVEY_INPUTS && name[0] != '.')
            add_copy(job, folder.fd, name, sample);
    return 0;
}

/* An input on which modules disagree never gets into the corpus, and may be the only one that they answer. */
static int sample_reproducers(const JobContext *job, const char *target, Strv *sample) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };

    const int r = example_list_with_suspects(job->triage->daemon.db, target, &examples);
    for (size_t i = 0; i < MIN(examples.count, REPRODUCERS_MAX); i++)
        add_copy(job, AT_FDCWD, examples.items[i].input, sample);
    return r;
}

/* surveyed is the campaign as it was when the sample was taken. */
static int file_survey(Db *db, const Campaign *surveyed, const char *stamp, bool chooses_modules,
                       json_t *shares) {
    CLEANUP(campaign_list_done) CampaignList recent = { 0 };

    int r = survey_list_recent(db, surveyed->target, &recent);
    if (r < 0)
        return r;
    AUTO_JSON json_t *before = health_latest_shares(&recent);
    const bool is_new_build = recent.count == 0 || !streq(recent.items[0].survey_stamp, stamp);
    const bool has_stopped = health_mark_stopped(shares, before, chooses_modules, is_new_build);
    AUTO_FREE char *problem =
        health_problem(shares, surveyed->ended_at == ABSENT && surveyed->run_time < YOUTH);

    r = survey_save(db, surveyed->id, &(Survey){ shares, problem, stamp, surveyed->run_time });
    /* A library that was missing can come back while the program stays as it is. */
    if (r == 0 && health_has_recovered(shares, before))
        r = example_recheck_silent(db, surveyed->target);
    if (r < 0 || !problem || (surveyed->module_problem && !has_stopped))
        return r;
    return silence_announce(db, surveyed->target, surveyed->id, problem,
                            json_pack("{s:O}", "module_shares", shares));
}

/* With no input to try, the engine's list of modules is all that there is to go by. */
static int file_no_sample(Db *db, const Campaign *campaign, const char *stamp, const char *why) {
    AUTO_JSON json_t *loaded = json_loads(campaign->loaded_modules, 0, NULL);
    AUTO_FREE char *problem = NULL;

    if (json_array_size(loaded) == 0)
        problem = xstrdup("compares nothing: no module is loaded");
    else if (json_array_size(loaded) == 1)
        problem =
            xasprintf("compares nothing: only %s is loaded", json_string_value(json_array_get(loaded, 0)));
    else if (why)
        problem = xasprintf("its modules cannot be checked: %s", why);

    const int r = survey_save(db, campaign->id, &(Survey){ NULL, problem, stamp, campaign->run_time });
    if (r < 0 || !problem || campaign->module_problem)
        return r;
    return silence_announce(db, campaign->target, campaign->id, problem, json_object());
}

int job_survey(JobContext *job, int64_t campaign_id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    CLEANUP(strv_done) Strv sample = { 0 };
    AUTO_JSON json_t *shares = must_have(json_array());
    AUTO_FREE char *word = xasprintf("%" PRId64, campaign_id);
    const Daemon *daemon = &job->triage->daemon;

    if (campaign_resolve(&daemon->config, daemon->db, word, &campaign, &target, &job->problem) < 0)
        return -EAGAIN;
    CLEANUP(finding_done) Finding subject = { .target = campaign.target, .campaign_id = campaign_id };
    const int sampled = sample_corpus(job, &target, &sample);
    AUTO_FREE char *why = sampled < 0 ? xstrdup(job->problem.message) : NULL;

    int r = sampled == -EAGAIN ? sampled : sample_reproducers(job, campaign.target, &sample);
    if (r == 0 && sample.count > 0)
        r = finding_survey(job, &subject, &sample, shares);
    if (r < 0)
        return r;

    const char *stamp = subject.stamp ?: build_stamp(job->triage, campaign.target, campaign_id, false) ?: "";
    const char *chosen = target_chosen_modules(&daemon->config, &target);
    r = db_begin(daemon->db, TRANSACTION_DURABLE);
    if (r == 0)
        r = json_array_size(shares) > 0 ? file_survey(daemon->db, &campaign, stamp, chosen != NULL, shares)
                                        : file_no_sample(daemon->db, &campaign, stamp, why);
    return db_end(daemon->db, r);
}
