/* A worker: one piece of work that needs replays. */
#pragma once

#include <sysexits.h>

#include "db/campaign.h"
#include "state/staging.h"
#include "triaged.h"

enum {
    FLAKY_RUNS = 30, /* a flaky input must pass this often to count as fixed */
};

typedef enum JobKind {
    JOB_CRASH,
    JOB_SURVEY,  /* of a campaign; the rest are about an example */
    JOB_RECHECK, /* replays it on a new build, or after an upgrade */
    JOB_COMPARE, /* replays it under the other variants */
    JOB_VERIFY,  /* checks the mismatches that were counted for it without a replay */
    JOB_CONFIRM, /* makes the runs that were put off to announce it early */
    JOB_SIFT,    /* replays its kept artifacts, and moves those that belong to another bug */
    JOB_MINIMISE,
    JOB_KIND_COUNT,
} JobKind;

/* A worker's exit status when the database has rejected one of its statements. */
enum {
    EXIT_REJECTED = EX_SOFTWARE
};

extern const char *const job_names[JOB_KIND_COUNT];

typedef struct JobContext {
    Triage *triage;
    Staging staging;
    int64_t began;
    Error problem;
} JobContext;

/* job.c: runs the job that text names, as NAME:ID. Returns the exit status. That is EXIT_AGAIN, with the
 * reason on standard error, if its replays gave no verdict. */
int job_run(Triage *triage, const char *text);

/* Each of the rest returns 0, or -EAGAIN with job->problem, or -ECANCELED if we were told to stop, or the
 * database's failure. */

/* job-crash.c */
int job_crash(JobContext *job, int64_t crash_id);

/* job-survey.c */
int job_survey(JobContext *job, int64_t campaign_id);
bool survey_is_due(Triage *triage, const Campaign *campaign);

/* silence.c, within a transaction */

/* Queues a notice of a problem with a target's modules. Takes ownership of facts, an object whose keys go
 * into the notice. */
int silence_announce(Db *db, const char *target, int64_t campaign_id, const char *problem, json_t *facts);

/* Records in an example the silent modules that keep it open, which may be none. Does not save it. */
int silence_note(Db *db, Example *example, const Strv *silent);

/* shapes.c: for a mismatch that has just been fixed. The first replays its bug's other shapes. The second,
 * within a transaction, moves those that still fail to a bug of their own. */
int shapes_recheck(JobContext *job, const Example *example);
int shapes_split_off(const Triage *triage, const Example *example);

/* The same for a shape that could not be judged then, because its modules were silent, and that has now
 * failed. */
int shapes_split_off_late(const Triage *triage, const Example *example);

/* job-recheck.c */
int job_recheck(JobContext *job, int64_t example_id);
int job_sift(JobContext *job, int64_t example_id);

/* Whether the finding has the example's title, apart from the line number. Some signatures, such as that of a
 * Rust panic, hold a line or a file's name. An edit then changes the signature without fixing anything. */
bool finding_has_moved(const Finding *finding, const Example *example);

/* job-variants.c */
int job_compare(JobContext *job, int64_t example_id);
bool compare_is_due(Triage *triage, const Example *example);

/* For an example that lacks a variant: gives it the one that can stand for its former build. Returns whether
 * there is one. If not, the example stays as it is until the next build. */
int example_find_variant(JobContext *job, const Example *example);

/* compare.c */

/* Runs the input of a finding that has had its replay under the target's other variants, if it has any. If
 * one fails, the finding becomes the most telling failure of the same fault, and has the rest in its
 * comparison. A variant that gives no verdict is left out. With skipped, all but those are run; with NULL, a
 * known bug gets fewer runs. */
int finding_compare(JobContext *job, Finding *finding, const Strv *skipped);

/* Makes the runs that the finding's unrelated faults need before they are filed. */
int unrelated_examine(JobContext *job, Finding *finding);

/* job-verify.c */
int job_verify(JobContext *job, int64_t example_id);

/* job-example.c */
int job_confirm(JobContext *job, int64_t example_id);
int job_minimise(JobContext *job, int64_t example_id);

/* Begins a transaction, and reads the example again into now. Returns 1 if its input, build and signature are
 * still as in before, or 0 if another worker has changed them during the replay. */
int job_reread(JobContext *job, const Example *before, Example *now);

/* replay.c */

/* A finding with nothing run yet. */
Finding finding_of_example(const Example *example);

/* The same for another finding's input and variant. */
Finding finding_again(const Finding *finding);

/* The same for a private copy of the artifact. -ENOENT if that is gone, or is no longer a file. */
int finding_of_crash(JobContext *job, const Crash *crash, const char *variant, Finding *ret_finding);

/* Runs the finding's input, up to so many times or until it gives a signature that is known. Adds to the runs
 * that it has had. build is one of those that are kept, or 0 for the present one. */
int finding_replay(JobContext *job, Finding *finding, int64_t runs, int64_t build);

/* Runs it until it has had all the runs that tell whether it is flaky. */
int finding_confirm(JobContext *job, Finding *finding);

/* Runs it once, and if that passes, as often as finding_confirm() does. */
int finding_replay_until_it_fails(JobContext *job, Finding *finding);

/* Runs the input again, this time asking each module for its answer. If it fails again, the result replaces
 * the finding. */
int finding_ask_modules(JobContext *job, Finding *finding);

/* Replaces its input and report with the smallest that has that signature. */
int finding_minimise(JobContext *job, Finding *finding, const char *signature);

/* Runs each module of the finding's target alone on the inputs, and appends the rate of each (health.h). */
int finding_survey(JobContext *job, Finding *finding, const Strv *inputs, json_t *rates);

/* Runs the finding's target once on all the inputs, with only the modules that have those keys. Returns
 * whether they all pass. */
int finding_inputs_pass(JobContext *job, const Finding *finding, const char *keys, const Strv *inputs);

/* trace.c: tries its input on the older builds that are kept, to learn which brought the bug. */
int finding_trace(JobContext *job, Finding *finding);
