#include "campaign/stuck.h"

#include "db/bug.h"
#include "db/effort.h"
#include "db/sample.h"

/* A campaign has had a fair try after either of these. The time is also that of the alert CorpusStalled. */
#define FAIR_TIME HOUR
#define FAIR_EXECUTIONS 1000000

/* A bug that leaves the engine longer than this does not keep it from its work. */
#define LIFE_MAX (10 * MINUTE)

enum {
    RUNS_JUDGED = 10,
    FAILURES_MIN = 3,
};

/* In fork mode an attempt holds a run for each failure. */
static int judge_runs(Db *db, const Campaign *campaign, Stuck *stuck) {
    CLEANUP(history_done) History all = { 0 };
    int64_t run_time = 0;

    int r = history_load(db, campaign->target, &all);
    const History history = history_of_build(&all, all.count > 0 ? all.items[0].stamp : "");
    LIST_FOREACH (effort, &history)
        if (stuck->runs < RUNS_JUDGED) {
            stuck->runs += MAX(effort->failures, 1);
            stuck->failures += MAX(effort->failures, 0);
            run_time += effort->run_time;
        }
    stuck->life = run_time / MAX(stuck->failures, 1);
    if (r < 0 || stuck->failures < FAILURES_MIN || stuck->failures * 2 <= stuck->runs ||
        stuck->life > LIFE_MAX)
        return r;

    r = effort_find_killer(db, campaign->target, &stuck->bug_id);
    if (r == 0 && stuck->bug_id != ABSENT)
        stuck->cause = STUCK_DYING;
    return r;
}

/* When the last of its present builds first ran; ABSENT if it has had only one. */
static int64_t last_change(const AttemptList *builds) {
    int64_t time = ABSENT;

    LIST_FOREACH (attempt, builds) {
        const Attempt *first = builds->items;
        while (first->build_id != attempt->build_id)
            first++;
        if (first != builds->items)
            time = MAX(time, first->started_at);
    }
    return time;
}

/* The last sample at which the campaign had run no longer than run_time, and had counted edges. */
static const Sample *sample_by(const SampleList *samples, int64_t run_time) {
    const Sample *found = NULL;

    LIST_FOREACH (sample, samples)
        if (sample->run_time <= run_time && sample->coverage_edges != ABSENT &&
            sample->edges_caveat == EDGES_NO_CAVEAT)
            found = sample;
    return found;
}

/* The most that the campaign can have done by a time: it may have waited between two samples. */
static Sample progress_at(const Campaign *campaign, const SampleList *samples, int64_t time) {
    Sample before = { .time = campaign->started_at };

    LIST_FOREACH (sample, samples)
        if (sample->time <= time)
            before = *sample;
    before.run_time += MAX(time - before.time, 0);
    LIST_FOREACH (sample, samples)
        if (sample->time > time)
            before.run_time = MIN(before.run_time, sample->run_time);
    return before;
}

static void judge_growth(const Campaign *campaign, const SampleList *samples, int64_t since, Stuck *stuck) {
    /* Only as far as the engine has reported: silence is no evidence. */
    const Sample *last = &samples->items[samples->count - 1];
    const Sample start = since == ABSENT ? (Sample){ 0 } : progress_at(campaign, samples, since);
    const int64_t age = last->run_time - start.run_time;
    if (age <= 0 || (age < FAIR_TIME && last->executions - MAX(start.executions, 0) < FAIR_EXECUTIONS))
        return;

    /* The time of a find is cut to the second. */
    const int64_t found_at =
        MAX(campaign->last_find_at == ABSENT ? ABSENT : campaign->last_find_at + SECOND - 1, since);
    const int64_t quiet =
        last->run_time - (found_at == ABSENT ? 0 : progress_at(campaign, samples, found_at).run_time);
    const bool tells_finds = campaign->last_find_at != ABSENT || campaign->corpus_inputs != ABSENT;
    if (tells_finds && quiet >= MIN(age / 2, FAIR_TIME)) {
        *stuck = (Stuck){ .cause = STUCK_DRY,
                          .dry_time = quiet,
                          .dry_since = MAX(found_at, campaign->started_at) };
        return;
    }

    const Sample *half = sample_by(samples, last->run_time - age / 2);
    const Sample *end = sample_by(samples, last->run_time);
    if (!half || end->run_time - half->run_time < age / 2 || half->time < since)
        return;
    const int64_t added = MAX(end->coverage_edges - half->coverage_edges, 0);
    if ((double) added <= DRY_GROWTH * (double) end->coverage_edges)
        *stuck = (Stuck){ .cause = STUCK_DRY,
                          .dry_time = end->run_time - half->run_time,
                          .dry_since = half->time,
                          .new_edges = added };
}

/* A campaign that a finding has ended, or that has lately found a new bug, does its work without new edges.
 */
static int credit_findings(Db *db, const Campaign *campaign, Stuck *stuck) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    bool has_found = campaign->state == STATE_FAILED;

    const int r = bug_list_of_campaign(db, campaign->id, &bugs);
    LIST_FOREACH (bug, &bugs)
        has_found |= bug->first_seen >= campaign->last_status_at - stuck->dry_time / 2;
    if (has_found)
        stuck->cause = STUCK_NOT;
    return r;
}

int stuck_judge(Db *db, const Campaign *campaign, const AttemptList *builds, Stuck *ret_stuck) {
    CLEANUP(sample_list_done) SampleList samples = { 0 };
    Stuck stuck = { .bug_id = ABSENT };

    int r = judge_runs(db, campaign, &stuck);
    if (r == 0 && stuck.cause == STUCK_NOT)
        r = sample_list(db, campaign->id, &samples);
    if (r == 0 && samples.count > 0 && campaign->started_at != ABSENT)
        judge_growth(campaign, &samples, last_change(builds), &stuck);
    if (r == 0 && stuck.cause == STUCK_DRY && campaign->crash_count > 0)
        r = credit_findings(db, campaign, &stuck);
    if (r == 0)
        *ret_stuck = stuck;
    return r;
}
