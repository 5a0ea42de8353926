#include "gate.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "baseline.h"
#include "budget/budget.h"
#include "cli/output.h"
#include "control/replay.h"
#include "db/bug.h"
#include "db/crash.h"
#include "db/queue.h"
#include "run-report.h"
#include "signature/moved.h"
#include "target/native.h"
#include "target/probe.h"
#include "target/runners.h"

enum {
    RUNS = 3,
    FLAKY_RUNS = 30,
};

typedef enum Ruling {
    RULING_NEW,
    RULING_IGNORED,
    RULING_KNOWN,
    RULING_IN_BASELINE,
} Ruling;

static void forget_campaign(Gate *gate) {
    strv_done(&gate->baseline_arguments);
    str_replace(&gate->program, NULL);
    str_replace(&gate->baseline, NULL);
    strv_done(&gate->tried);
    strv_done(&gate->sites);
    json_decref(TAKE(gate->bugs));
    gate->has_failed = false;
}

void gate_done(Gate *gate) {
    forget_campaign(gate);
    strv_done(&gate->known);
}

int gate_open(Gate *gate, const Call *call, bool has_folder) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    struct stat st;

    gate->call = call;
    if (budget_helpers(&call->config) == 0)
        return cli_fail(EXIT_CONFIG, "--baseline and --new-only need triage; remove 'helpers: 0' from %s",
                        call->config.path);
    if (call->baseline && stat(call->baseline, &st) < 0)
        return cli_fail(EXIT_CONFIG, "cannot read the baseline %s: %m; build the base commit there",
                        call->baseline);
    if (call->baseline && has_folder && !S_ISDIR(st.st_mode))
        return cli_usage("a folder of fuzzers needs a folder as its baseline, and %s is none",
                         call->baseline);
    if (call->new_only && bug_list(call->control.db, NULL, NULL, &bugs) < 0)
        return call_fail(call);
    LIST_FOREACH (bug, &bugs)
        if (bug->status != BUG_FIXED)
            strv_add(&gate->known, output_number(bug->id).text);
    return EXIT_SUCCESS;
}

int gate_begin(Gate *gate, const Target *target, const Strv *env) {
    const char *given = gate->call->baseline;
    struct stat st;
    Error error;

    forget_campaign(gate);
    gate->bugs = must_have(json_object());
    gate->program = xstrdup(target_program(target));
    if (!given)
        return EXIT_SUCCESS;

    AUTO_FREE char *path = path_absolute(given);
    const bool is_folder = stat(path, &st) == 0 && S_ISDIR(st.st_mode);
    gate->baseline = is_folder ? path_join(path, path_basename(gate->program ?: target->name)) : TAKE(path);
    const int r = native_check_program(gate->baseline, &error);
    if (r == -ENOENT && is_folder) {
        log_warning("the baseline has no %s, so each bug of that fuzzer counts as new", target->name);
        str_replace(&gate->baseline, NULL);
    } else if (r < 0)
        return cli_fail(EXIT_CONFIG, "the baseline: %s", error.message);
    else
        gate->baseline_arguments = baseline_arguments(gate->baseline, target, env);
    return EXIT_SUCCESS;
}

typedef struct Pair {
    const Gate *gate;
    const Signature *ours;
} Pair;

static bool has_function(void *context, const Signature *of, const char *name) {
    const Pair *pair = context;
    const char *program = of == pair->ours ? pair->gate->program : pair->gate->baseline;
    return !program || probe_has_word(program, name, false);
}

/* Runs the input on the baseline's program, or with NULL on the campaign's own, until it fails: with like, in
 * the same way. Returns whether it did. */
static int fails(const Gate *gate, const Campaign *campaign, const Bug *bug, const char *program,
                 const char *input, const Signature *like, Signature *signature) {
    CLEANUP(strv_done) Strv arguments = { 0 };
    const Replay replay = { &gate->call->config, campaign->target, &arguments, input, gate->signals, NULL };
    const MoveEvidence evidence = { SOURCE_UNKNOWN, has_function, &(Pair){ gate, like } };
    const bool is_flaky = bug->reproduced < bug->runs || bug->unconfirmed;
    Error error;

    if (program)
        strv_extend(&arguments, &gate->baseline_arguments);
    else if (bug->variant)
        strv_add_all(&arguments, "--variant", bug->variant);
    strv_addf(&arguments, "%" PRId64, campaign->id);
    for (int runs = is_flaky ? FLAKY_RUNS : RUNS; runs > 0; runs--) {
        AUTO_FREE char *report = NULL;
        const int r = replay_once(&replay, &report, &error) ?: report != NULL;
        if (r > 0) {
            signature_done(signature);
            *signature = replay_sign(&gate->call->config, campaign->target, report);
        }
        if (r < 0 && r != -ECANCELED)
            log_error("cannot run %s on the input of bug %" PRId64 ": %s", program ?: campaign->target,
                      bug->id, error.message);
        if (r < 0 || (r > 0 && (!like || signatures_show_one_fault(like, signature, &evidence))))
            return r;
        if (r > 0 && !is_flaky)
            break;
    }
    return false;
}

static bool is_without_verdict(int r) {
    return r == -ECANCELED || r == -EAGAIN;
}

/* One signature may stand for two faults in one function, so each exact place of failure is judged apart. */
static int try_input(Gate *gate, const Campaign *campaign, const Bug *bug, const char *input) {
    CLEANUP(signature_done) Signature ours = { 0 }, theirs = { 0 };

    if (strv_contains(&gate->tried, input) || access(input, R_OK) < 0)
        return 0;
    int r = fails(gate, campaign, bug, NULL, input, NULL, &ours);
    AUTO_FREE char *site =
        xasprintf("%" PRId64 "/%s", bug->id, ours.nature == NATURE_EXHAUSTION ? ours.id : ours.site);
    if (r > 0 && !streq_or_null(env_get(&gate->sites, site), "old")) {
        r = fails(gate, campaign, bug, gate->baseline, input, &ours, &theirs);
        if (!is_without_verdict(r))
            env_set(&gate->sites, site, r > 0 ? "old" : "new");
    }
    if (is_without_verdict(r))
        return r;
    strv_add(&gate->tried, input);
    return 0;
}

/* Returns whether the baseline has been seen to fail wherever this bug does. */
static int baseline_has(Gate *gate, const Campaign *campaign, const Bug *bug) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    AUTO_FREE char *prefix = xasprintf("%" PRId64 "/", bug->id);
    /* One input has to do for a hang, since each run takes the whole time limit. */
    const bool is_slow = streq(bug->kind, kind_name(KIND_TIMEOUT));
    Db *db = gate->call->control.db;
    bool is_old = false;

    int r = example_list(db, bug->id, &examples);
    LIST_FOREACH (example, &examples) {
        CLEANUP(crash_list_done) CrashList crashes = { 0 };
        if (r < 0 || !streq(example->target, campaign->target))
            continue;
        r = try_input(gate, campaign, bug, example->input) ?: crash_list_kept(db, example->id, &crashes);
        LIST_FOREACH (crash, &crashes)
            if (r == 0 && !is_slow && crash->campaign_id == campaign->id)
                r = try_input(gate, campaign, bug, crash->path);
    }
    STRV_FOREACH (site, &gate->sites) {
        if (startswith(site, prefix) && endswith(site, "=new"))
            return r;
        is_old |= startswith(site, prefix) != NULL;
    }
    return r ?: is_old;
}

/* Returns the Ruling. */
static int rule(Gate *gate, const Campaign *campaign, const Bug *bug) {
    if (bug->status == BUG_IGNORED)
        return RULING_IGNORED;
    if (strv_contains(&gate->known, output_number(bug->id).text))
        return RULING_KNOWN;
    const int r = gate->baseline ? baseline_has(gate, campaign, bug) : false;
    return r < 0 ? r : r > 0 ? RULING_IN_BASELINE : RULING_NEW;
}

static int judge(Gate *gate, const Campaign *campaign, bool is_final) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };

    int r = bug_list_of_campaign(gate->call->control.db, campaign->id, &bugs);
    LIST_FOREACH (bug, &bugs) {
        const ShortText id = output_number(bug->id);
        const json_t *earlier = json_object_get(gate->bugs, id.text);
        if (r < 0 || (earlier && json_integer_value(earlier) == RULING_NEW) ||
            (!is_final && (earlier || bug->unconfirmed)))
            continue;
        r = rule(gate, campaign, bug);
        if (r >= 0)
            (void) json_object_set_new(gate->bugs, id.text, json_integer(r));
        gate->has_failed |= r == RULING_NEW;
    }
    return r < 0 ? r : gate->has_failed;
}

int gate_look(Gate *gate, const Campaign *campaign) {
    const int r = judge(gate, campaign, false);
    return r == -ECANCELED ? r : r > 0;
}

bool gate_is_hardly_tested(const Summary *summary) {
    return summary->campaign.exit_reason == REASON_MAX_RETRIES_EXCEEDED && summary_has_finding(summary);
}

static int64_t count_unreproduced(const Summary *summary) {
    int64_t count = 0;
    LIST_FOREACH (crash, &summary->crashes)
        count += crash->verdict && crash->bug_id == ABSENT;
    return count;
}

static void print_rulings(const Gate *gate, const Summary *summary) {
    const char *const words[] = {
        [RULING_NEW] = gate->call->baseline ? "is new: the baseline does not have it" : "is new",
        [RULING_IGNORED] = "is let through: it is ignored",
        [RULING_KNOWN] = "is let through: it was known",
        [RULING_IN_BASELINE] = "is let through: the baseline has it too",
    };
    const int64_t unreproduced = count_unreproduced(summary);
    const json_t *ruling;
    const char *id;

    json_object_foreach (gate->bugs, id, ruling)
        output_line("Bug %s %s.", id, words[json_integer_value(ruling)]);
    if (unreproduced > 0)
        output_line("Let through, since the input did not fail again: %" PRId64 " of the findings.",
                    unreproduced);
    if (!gate->has_failed && gate_is_hardly_tested(summary))
        output_line("%s was hardly tested: it cannot get past an old bug.", summary->campaign.target);
}

static json_t *rulings_to_json(const Gate *gate, const Summary *summary) {
    json_t *new_bugs = json_array(), *old_bugs = json_array();
    const json_t *ruling;
    const char *id;

    json_object_foreach (gate->bugs, id, ruling)
        (void) json_array_append_new(json_integer_value(ruling) == RULING_NEW ? new_bugs : old_bugs,
                                     json_integer(strtoll(id, NULL, 10)));
    return must_have(json_pack("{s:o, s:o, s:b}", "new_bugs", new_bugs, "old_bugs", old_bugs, "hardly_tested",
                               gate_is_hardly_tested(summary)));
}

int gate_conclude(Gate *gate, const Summary *summary, json_t *object) {
    const Campaign *campaign = &summary->campaign;
    int64_t waiting = 0;

    const int r = judge(gate, campaign, true);
    if (is_without_verdict(r))
        return cli_fail(EXIT_FAILURE, "not all bugs of %s could be judged: %s", campaign->target,
                        r == -EAGAIN ? "the host is too busy; try again" : "stopped by a signal");
    if (r < 0 || queue_count_of_campaign(gate->call->control.db, campaign->id, &waiting) < 0)
        return call_fail(gate->call);

    if (object)
        (void) json_object_set_new(object, "gate", rulings_to_json(gate, summary));
    else
        print_rulings(gate, summary);
    if (!gate->has_failed && waiting > 0)
        return cli_fail(EXIT_FAILURE,
                        "%" PRId64 " findings of %s have no verdict, and may be new; see 'fuzzctl crashes'",
                        waiting, campaign->target);
    return gate->has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
