#include "steer.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "control/control.h"
#include "db/damage.h"
#include "db/effort.h"
#include "flags.h"
#include "launch.h"
#include "levers.h"
#include "mark.h"
#include "runner/harvest.h"
#include "state/layout.h"
#include "target/runners.h"
#include "target/variant.h"

/* What a change of attempt takes besides the engine's own start: a new launcher, its unit and its sandbox. */
#define HANDOVER_TIME (200 * MSEC)

#define LOOK_INTERVAL_MIN (5 * SECOND)
#define LOOK_INTERVAL_MAX (5 * MINUTE)

enum {
    /* A campaign that waits spends one part in so many of its time on looking at its target. */
    LOOK_RATIO = 2000,
    /* An attempt that keeps growing may last so many times as long as was planned. */
    STRETCH_MAX = 3,
};

static void forget_survey(Steering *steering) {
    LIST_FOREACH (candidate, &steering->candidates)
        free(candidate->name);
    free(steering->candidates.items);
    steering->candidates.items = NULL;
    steering->candidates.count = 0;
    strv_done(&steering->unusable);
    str_replace(&steering->stamp, NULL);
}

void steering_done(Steering *steering) {
    forget_survey(steering);
    history_done(&steering->history);
}

static bool goes_by_yield(const Launch *launch) {
    return launch->config.budget_policy == POLICY_YIELD;
}

/* The runner's stamp of a file would also change with its permissions, and on some file systems at each boot.
 */
static void add_stamp(const Launch *launch, const Target *variant, Buffer *stamps) {
    const char *program = target_program(variant);
    AUTO_FREE char *stamp = NULL;
    struct stat st;
    Error ignored;

    if (program && stat(program, &st) == 0)
        stamp = xasprintf("%ju:%jd:%jd.%ld", (uintmax_t) st.st_ino, (intmax_t) st.st_size,
                          (intmax_t) st.st_mtim.tv_sec, st.st_mtim.tv_nsec);
    else if (goes_by_yield(launch))
        (void) runner_of(variant)->identify(&launch->config, variant, &stamp, &ignored);
    buffer_printf(stamps, "%s ", stamp ?: "");
}

/* The policy has changed to equal under a campaign that took turns. Without a slice it would never end one.
 */
static int keep_taking_turns(Launch *launch) {
    if (goes_by_yield(launch) || launch->campaign.trend == TREND_NONE ||
        launch->target.settings.slice != ABSENT)
        return 0;
    const int r = launch_db(launch, campaign_give_slice(launch->db, launch->campaign.id, DEFAULT_SLICE))
                      ?: launch_refresh(launch);
    return r ?: launch_find_target(launch);
}

/* Returns false, and does nothing, if it is the only candidate. */
static bool leave_out(Steering *steering, size_t index, const char *why) {
    Candidate *candidate = &steering->candidates.items[index];

    if (steering->candidates.count < 2)
        return false;
    env_set(&steering->unusable, candidate->name, why);
    free(candidate->name);
    steering->candidates.count--;
    memmove(candidate, candidate + 1, (steering->candidates.count - index) * sizeof *candidate);
    return true;
}

/* Their own turns would take the corpus apart, an input at each start. */
static void leave_out_blamed(Launch *launch) {
    for (size_t i = launch->steering.candidates.count; i-- > 0;) {
        const char *name = launch->steering.candidates.items[i].name;
        AUTO_FREE char *path = mark_path(launch->config.state, launch->target_name, name);
        if (mark_blames(path, launch->campaign.id))
            (void) leave_out(&launch->steering, i, MARK_BLAME);
    }
}

int steer_survey(Launch *launch) {
    const int r = keep_taking_turns(launch);
    if (r < 0)
        return r;

    Steering *steering = &launch->steering;
    const Target *target = &launch->target;
    const char *pinned = target->settings.variant;
    CLEANUP(buffer_done) Buffer stamps = { 0 };

    forget_survey(steering);
    steering->candidates.items = xcalloc(target_variant_count(target), sizeof(Candidate));
    for (size_t i = 0; i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        const char *name = variant->variant ?: "";
        if (variant->problem) {
            env_set(&steering->unusable, name, variant->problem);
            continue;
        }
        add_stamp(launch, variant, &stamps);
        if (!pinned || streq(pinned, name))
            steering->candidates.items[steering->candidates.count++] =
                (Candidate){ xstrdup(name), variant->engine, variant->sanitizers,
                             flags_free_levers(variant) };
    }
    leave_out_blamed(launch);
    steering->stamp = xstrdup(buffer_text(&stamps));
    steering->ends_turns = goes_by_yield(launch) && target->settings.slice == ABSENT;
    if (target->problem)
        return error_set(&launch->error, -EINVAL, "%s", target->problem);
    return target_check_pinned(target, &launch->error);
}

static int load_situation(Launch *launch, Situation *ret_situation, int64_t *ret_killer) {
    Steering *steering = &launch->steering;

    history_done(&steering->history);
    int r = history_load(launch->db, launch->target_name, &steering->history);
    /* This reads the largest tables, and the fuzzing can go on without it. */
    if (r == 0 && !damage_is_known(launch->config.state))
        r = effort_find_killer(launch->db, launch->target_name, ret_killer);
    *ret_situation = (Situation){
        .policy = launch->config.budget_policy,
        .levers = launch->config.budget_levers,
        .candidates = steering->candidates.items,
        .candidate_count = steering->candidates.count,
        .stamp = steering->stamp,
        .history = steering->history,
        .campaign_id = launch->campaign.id,
        .keep_going = launch->target.settings.keep_going,
        .has_known_bug = *ret_killer != ABSENT,
        .restart_time = HANDOVER_TIME + (steering->ends_turns ? 0 : BACKOFF_FIRST),
    };
    return launch_db(launch, r);
}

static int pull_levers(Launch *launch, unsigned levers) {
    Run *run = &launch->run;

    str_replace(&run->made_dictionary,
                levers & LEVER_BIT(LEVER_DICTIONARY) ? path_join(run->directory, CAMPAIGN_DICTIONARY) : NULL);
    flags_pull_levers(&launch->target, levers, run->made_dictionary);
    return run->made_dictionary ? dictionary_make(launch, run->made_dictionary) : 0;
}

/* We end a turn ourselves, at a moment that suits the engine. The slice is for when we do not. */
static int64_t longest_turn(const History *history, const Advice *advice) {
    int64_t reload_time = 0;
    LIST_FOREACH (effort, history)
        reload_time = MAX(reload_time, effort->reload_time);
    return LENGTH_MAX + advice->reloads * reload_time + (advice->length == ABSENT ? 0 : advice->length);
}

int steer_choose(Launch *launch) {
    Steering *steering = &launch->steering;
    Advice *advice = &steering->advice;
    int64_t killer = ABSENT;
    Situation situation;

    int r = load_situation(launch, &situation, &killer);
    if (r < 0)
        return r;
    *advice = advise(&situation);
    if (launch->target.variant)
        r = target_use_variant(&launch->target, situation.candidates[advice->candidate].name, &launch->error);
    if (r < 0)
        return r;

    if (advice->length != ABSENT)
        flags_add_thrift(&launch->target);
    if (steering->ends_turns)
        launch->target.settings.slice = longest_turn(&steering->history, advice) / MINUTE * MINUTE;
    launch->run.carry_on = advice->carry_on;
    return pull_levers(launch, advice->levers);
}

bool steer_reject(Launch *launch) {
    return leave_out(&launch->steering, launch->steering.advice.candidate, launch->error.message);
}

/* NULL if every variant can run. */
static char *describe_problems(const Steering *steering, const Situation *situation) {
    CLEANUP(strv_done) Strv parts = { 0 };

    STRV_FOREACH (entry, &steering->unusable)
        strv_addf(&parts, "the variant %.*s is left out: %s", (int) strcspn(entry, "="), entry,
                  strchr(entry, '=') + 1);
    LIST_FOREACH (candidate, &steering->candidates)
        if (candidate_problem(situation, candidate))
            strv_addf(&parts, "the variant %s is left out: %s", candidate->name,
                      candidate_problem(situation, candidate));
    return parts.count > 0 ? strv_join(&parts, "; ") : NULL;
}

int steer_report(Launch *launch) {
    const char *told = launch->campaign.variant_problem;
    int64_t killer = ABSENT;
    Situation situation;

    const int r = load_situation(launch, &situation, &killer);
    if (r < 0)
        return r;
    const Advice advice = advise(&situation);
    AUTO_FREE char *problem = describe_problems(&launch->steering, &situation);
    if (problem && !streq(problem, told ?: ""))
        log_warning("%s: %s", launch->target_name, problem);
    return launch_db(
        launch, campaign_set_outlook(launch->db, launch->campaign.id,
                                     &(Outlook){ advice.trend, advice.yield, advice.age,
                                                 advice.trend == TREND_DYING ? killer : ABSENT, problem }));
}

void steer_while_waiting(Launch *launch) {
    Steering *steering = &launch->steering;
    const int64_t began = time_monotonic();

    if (!goes_by_yield(launch) || launch->campaign.held || launch->campaign.state != STATE_QUEUED)
        return;
    if (steering->next_look == 0)
        steering->next_look = began + LOOK_INTERVAL_MIN;
    if (began < steering->next_look)
        return;
    /* What fails here is met again at the campaign's admission. */
    if (launch_find_target(launch) == 0 && steer_survey(launch) == 0)
        (void) steer_report(launch);
    steering->next_look =
        began + MIN(MAX((time_monotonic() - began) * LOOK_RATIO, LOOK_INTERVAL_MIN), LOOK_INTERVAL_MAX);
}

int64_t steer_deadline(const Launch *launch, const Result *result) {
    const Advice *advice = &launch->steering.advice;

    if (advice->length == ABSENT)
        return INT64_MAX;
    /* It may never say that it has got through its corpus. */
    if (result->reload_time == ABSENT)
        return launch->run.engine->opaque ? LENGTH_MAX : INT64_MAX;

    const int64_t planned = MAX(advice->length, advice->reloads * (result->reload_time + HANDOVER_TIME));
    /* A restart loses what the engine has learnt of the target, which hurts most while that pays. */
    const int64_t plateau_at =
        advice->kept == ABSENT || result->signs.forked ? 0 : 2 * growth_levelled_at(&result->growth);
    return MAX(planned, MIN(plateau_at, MIN(STRETCH_MAX * planned, LENGTH_MAX)));
}

bool steer_can_avoid(const Launch *launch, const Result *result, Reason reason, bool recurs) {
    const Steering *steering = &launch->steering;
    const Situation situation = { .stamp = steering->stamp,
                                  .history = steering->history,
                                  .campaign_id = launch->campaign.id };
    size_t working = 0;

    if (result->orphan || result->rejected)
        return false;
    LIST_FOREACH (candidate, &steering->candidates)
        working += !candidate_problem(&situation, candidate);
    const bool other_variant_may_start = working > 1 && !result->signs.fuzzing;

    if (reason == REASON_FINDING)
        return recurs && launch->campaign.keep_going && other_variant_may_start;
    return (reason == REASON_START_FAILED || reason == REASON_ERROR || reason == REASON_EARLY_EXIT ||
            reason == REASON_OOM_KILLED) &&
           (levers_to_blame(steering->advice.levers, result->reload_time != ABSENT) != 0 ||
            other_variant_may_start);
}

int steer_begin(Launch *launch) {
    Steering *steering = &launch->steering;

    if (flags_have_limit(launch->run.engine, &launch->run.setup))
        steering->advice.length = ABSENT;
    /* An engine with a queue of its own would go on from that, and miss what other variants have found. */
    if (launch->target.variant)
        harvest_start_afresh(launch->run.directory);
    steering->effort = (Effort){ .campaign_id = launch->campaign.id,
                                 .stamp = steering->stamp,
                                 .variant = steering->candidates.items[steering->advice.candidate].name,
                                 .levers = steering->advice.levers,
                                 .tried = steering->advice.tried,
                                 .kept = steering->advice.kept };
    return launch_db(launch, effort_begin(launch->db, launch->target_name, &steering->effort));
}

int steer_end(Launch *launch, const Result *result, Reason reason, const char *problem) {
    Steering *steering = &launch->steering;
    const History history = history_of_build(&steering->history, steering->stamp);
    AUTO_FREE char *kept_problem = xstrdup(problem);
    Effort effort = steering->effort;

    if (result->orphan)
        return 0;
    const int64_t deadline = steer_deadline(launch, result);
    effort.forked = result->signs.forked;
    effort.estimated = result->growth.count == 0 ? result->new_inputs != ABSENT : result->growth.estimated;
    effort.run_time = result->run_time;
    /* An engine that sleeps holds its cores all the same. */
    effort.cpu_time = MAX(result->cpu_time, result->run_time / 2000 * launch->campaign.millicores);
    effort.age = effort.cpu_time + (history.count > 0 ? history.items[0].age : 0);
    effort.planned = deadline == INT64_MAX ? MAX(steering->advice.length, 0) : deadline;
    effort.reload_time = result->reload_time;
    /* It may need longer to load its corpus than its turn has lasted, and so gets a longer one. */
    if (effort.reload_time == ABSENT && reason == REASON_YIELDED && !launch->run.engine->opaque)
        effort.reload_time = MIN(result->run_time, HOUR) / steering->advice.reloads;
    effort.failures = MAX(result->signs.failures, reason == REASON_FINDING);
    effort.problem = kept_problem;
    steering->tries_otherwise = problem != NULL;
    effort_count_edges(&effort, &result->growth, result->new_inputs, &history);
    return launch_db(launch, effort_end(launch->db, launch->target_name, &effort)) ?: steer_report(launch);
}
