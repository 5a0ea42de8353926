#include "campaign/advice.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "campaign/stuck.h"
#include "coverage/brief.h"
#include "coverage/report.h"
#include "db/bug.h"
#include "engine/engine.h"

enum {
    /* Blockers that hide no more than this, beside what is reached, leave nothing worth a seed. */
    BLOCKED_PERCENT_NEGLIGIBLE = 1,
    /* Nor do so many single edges: engines save no empty input, so a check for one always looks blocked. */
    LONE_EDGES_NEGLIGIBLE = 2,
    /* Engines prefer short inputs, so this many at the limit means that length is what pays. */
    AT_LIMIT_PERCENT = 10,
    /* A limit below libFuzzer's own is the user's, and may be what keeps inputs from a blocker. */
    SHORT_LIMIT = 4096,
};

const char *const advice_kind_names[ADVICE_KIND_COUNT] = {
    [ADVICE_KNOWN_BUG] = "known-bug",       [ADVICE_NOTHING_LEFT] = "nothing-left",
    [ADVICE_LENGTH_LIMIT] = "length-limit", [ADVICE_NO_SEEDS] = "no-seeds",
    [ADVICE_BLOCKER] = "blocker",           [ADVICE_UNEXPLAINED] = "unexplained",
    [ADVICE_UNMEASURED] = "unmeasured",
};

typedef struct Evidence {
    const char *target;
    const json_t *summary;
    const json_t *blocker; /* the largest, or NULL */
    json_t *advice;
    Buffer *text;
} Evidence;

/* No true figure is larger, and so our sums and products cannot overflow. */
static int64_t figure(const json_t *object, const char *key) {
    return MIN(json_get_count(object, key), INT32_MAX);
}

/* The same, and puts it in the advice. */
static int64_t cite(const Evidence *evidence, const json_t *object, const char *key) {
    json_put_count(evidence->advice, key, figure(object, key));
    return figure(object, key);
}

static bool has_no_seeds(const Evidence *evidence) {
    return json_is_false(json_object_get(evidence->summary, "seeded"));
}

static void say_blocker(const Evidence *evidence) {
    AUTO_FREE char *function = coverage_brief_function(evidence->blocker);
    const char *file = json_get_text(evidence->blocker, "file");
    const int64_t line = cite(evidence, evidence->blocker, "line");
    const int64_t edges = cite(evidence, evidence->blocker, "edges");

    json_put_text(evidence->advice, "function", json_get_text(evidence->blocker, "function"));
    json_put_text(evidence->advice, "file", file);
    (void) cite(evidence, evidence->blocker, "file_id");
    buffer_printf(evidence->text, "%" PRId64 " %s behind ", edges, edges == 1 ? "edge lies" : "edges lie");
    if (file && line > 0)
        buffer_printf(evidence->text, "%s:%" PRId64, path_basename(file), line);
    else
        buffer_printf(evidence->text, "address %s", json_get_text(evidence->blocker, "address") ?: "unknown");
    if (function)
        buffer_printf(evidence->text, " in %s", function);
}

static void say_totals(const Evidence *evidence) {
    buffer_printf(evidence->text, "reaches %" PRId64 " of %" PRId64 " edges",
                  figure(evidence->summary, "measured_edges"), figure(evidence->summary, "total_edges"));
}

static void say_largest_blocker(const Evidence *evidence) {
    const int64_t count = figure(evidence->summary, "blockers");

    if (!evidence->blocker)
        return;
    buffer_puts(evidence->text, " (");
    say_blocker(evidence);
    if (count > 1)
        buffer_printf(evidence->text, ", the largest of %" PRId64 " blockers", count);
    buffer_puts(evidence->text, ")");
}

static bool is_nothing_left(const Evidence *evidence) {
    const int64_t reached = figure(evidence->summary, "measured_edges");
    const int64_t blocked = figure(evidence->summary, "blocked_edges");
    const bool is_negligible = blocked * 100 <= reached * BLOCKED_PERCENT_NEGLIGIBLE ||
                               (blocked <= LONE_EDGES_NEGLIGIBLE && figure(evidence->blocker, "edges") == 1);

    if (reached <= 0 || figure(evidence->summary, "unseen_counters") > 0)
        return false;
    /* The other edges may be Go's, of which no blocker is known. */
    return reached == figure(evidence->summary, "total_edges") ||
           (blocked != ABSENT && is_negligible && figure(evidence->summary, "other_edges") < reached);
}

static void say_nothing_left(const Evidence *evidence) {
    const int64_t uncalled = cite(evidence, evidence->summary, "uncalled_edges");
    const int64_t indirect = cite(evidence, evidence->summary, "indirect_edges");

    buffer_printf(evidence->text, "%snothing is left to reach%s: it ", evidence->blocker ? "next to " : "",
                  indirect > 0 ? " by direct calls" : "");
    say_totals(evidence);
    say_largest_blocker(evidence);
    if (indirect > 0)
        buffer_printf(evidence->text, ", and only pointers lead to %" PRId64 " more", indirect);
    buffer_puts(evidence->text, "; ");
    if (uncalled > 0)
        buffer_printf(evidence->text, "write a harness for the %" PRId64 " that this one never calls, or ",
                      uncalled);
    buffer_puts(evidence->text, "lower its priority");
}

static bool is_at_length_limit(const Evidence *evidence) {
    const int64_t at_limit = figure(evidence->summary, "inputs_at_limit");
    return at_limit > 0 && at_limit * 100 >= figure(evidence->summary, "corpus_inputs") * AT_LIMIT_PERCENT;
}

static void say_length_limit(const Evidence *evidence) {
    buffer_printf(
        evidence->text, "%" PRId64 " of its %" PRId64 " inputs are at the length limit of %" PRId64 " bytes",
        cite(evidence, evidence->summary, "inputs_at_limit"),
        cite(evidence, evidence->summary, "corpus_inputs"), cite(evidence, evidence->summary, "max_len"));
    if (evidence->blocker) {
        buffer_puts(evidence->text, ", and ");
        say_blocker(evidence);
    }
    buffer_puts(evidence->text, "; raise max-len, if the target takes longer ones");
}

/* One obstacle that hides most of what is left is worth naming. Many small ones call for real samples. */
static bool lacks_seeds(const Evidence *evidence) {
    return has_no_seeds(evidence) && (!evidence->blocker || figure(evidence->blocker, "edges") * 2 <=
                                                                figure(evidence->summary, "blocked_edges"));
}

static void say_no_seeds(const Evidence *evidence) {
    buffer_puts(evidence->text, "it has no seeds, and ");
    say_totals(evidence);
    say_largest_blocker(evidence);
    buffer_printf(evidence->text, "; add valid inputs with 'fuzzctl corpus import %s PATH'",
                  evidence->target);
}

static bool is_blocked(const Evidence *evidence) {
    return evidence->blocker != NULL;
}

static void say_blocked(const Evidence *evidence) {
    const int64_t limit = figure(evidence->summary, "max_len");

    say_blocker(evidence);
    buffer_printf(evidence->text, ", which no input gets past%s; add a seed that does",
                  has_no_seeds(evidence) ? ", and it has no seeds" : "");
    if (limit > 0 && limit < SHORT_LIMIT)
        buffer_printf(evidence->text, " (inputs are cut at %" PRId64 " bytes)", limit);
    buffer_puts(evidence->text, ", or change the harness or that check");
}

static bool is_anything(const Evidence *evidence) {
    (void) evidence;
    return true;
}

static void say_unexplained(const Evidence *evidence) {
    buffer_puts(evidence->text, "it ");
    say_totals(evidence);
    buffer_printf(evidence->text, ", and no blocker is known; 'fuzzctl coverage %s' says what is missing",
                  evidence->target);
}

/* The first that holds is the advice. */
static const struct {
    AdviceKind kind;
    bool (*holds)(const Evidence *evidence);
    void (*say)(const Evidence *evidence);
} causes[] = {
    { ADVICE_NOTHING_LEFT, is_nothing_left, say_nothing_left },
    { ADVICE_LENGTH_LIMIT, is_at_length_limit, say_length_limit },
    { ADVICE_NO_SEEDS, lacks_seeds, say_no_seeds },
    { ADVICE_BLOCKER, is_blocked, say_blocked },
    { ADVICE_UNEXPLAINED, is_anything, say_unexplained },
};

static AdviceKind explain(const CoverageReport *report, Evidence evidence) {
    AUTO_JSON json_t *blockers = NULL;
    size_t i = 0;

    (void) coverage_report_rows(report, REPORT_BLOCKERS, 1, &blockers);
    evidence.summary = report->summary;
    if (figure(json_array_get(blockers, 0), "edges") > 0)
        evidence.blocker = json_array_get(blockers, 0);
    (void) cite(&evidence, report->summary, "measured_edges");
    (void) cite(&evidence, report->summary, "total_edges");
    while (!causes[i].holds(&evidence))
        i++;
    causes[i].say(&evidence);
    return causes[i].kind;
}

/* Whether it was made once the campaign had dried up, or of the build that has found nothing since. */
static bool is_current(const json_t *summary, const Campaign *campaign, const AttemptList *builds,
                       const Stuck *stuck) {
    const int64_t time = json_get_time(summary, "time");
    const char *digest = NULL;

    LIST_FOREACH (attempt, builds)
        if (streq_or_null(attempt->variant, json_get_text(summary, "variant")))
            digest = attempt->digest;
    return time >= stuck->dry_since ||
           (time >= campaign->last_find_at && figure(summary, "measured_edges") > 0 &&
            streq_or_null(digest, json_get_text(summary, "build")));
}

/* Whether the report is of a later build than any that the campaign has run. */
static bool is_of_later_build(const json_t *summary, const AttemptList *builds) {
    const char *digest = json_get_text(summary, "build");
    bool differs = false;

    LIST_FOREACH (attempt, builds) {
        if (attempt->started_at > json_get_time(summary, "time") || !digest ||
            streq_or_null(attempt->digest, digest))
            return false;
        differs |= (attempt->digest ?: "")[0] != '\0' &&
                   streq_or_null(attempt->variant, json_get_text(summary, "variant"));
    }
    return differs;
}

/* A user who has changed the target since it last ran may have cured it. Only another run can tell. */
static bool is_untried(const json_t *summary, const Campaign *campaign, const AttemptList *builds,
                       const Stuck *stuck) {
    if (campaign->state == STATE_RUNNING)
        return false;
    return is_of_later_build(summary, builds) ||
           (stuck->cause == STUCK_DRY && json_get_time(summary, "improved_after") > campaign->last_status_at);
}

static AdviceKind advise_dry(const CoverageReport *report, const Campaign *campaign, const Target *target,
                             const AttemptList *builds, const Stuck *stuck, Evidence evidence) {
    (void) json_object_set_new(evidence.advice, "dry_seconds", json_real((double) stuck->dry_time / SECOND));
    json_put_count(evidence.advice, "new_edges", stuck->new_edges);
    if (stuck->new_edges > 0)
        buffer_printf(evidence.text, "only %" PRId64 " new edge%s", stuck->new_edges,
                      stuck->new_edges == 1 ? "" : "s");
    else
        buffer_puts(evidence.text, "no new edge");
    buffer_printf(evidence.text, " in %s: ", format_span(stuck->dry_time).text);

    if (target && !engine_of(target)->has_sancov) {
        buffer_puts(evidence.text,
                    "its engine does not show where it stops; add seeds, or lower its priority");
        return ADVICE_UNEXPLAINED;
    }
    if (report->summary && is_current(report->summary, campaign, builds, stuck))
        return explain(report, evidence);
    buffer_printf(evidence.text, "not measured since; 'fuzzctl coverage %s' finds out why", campaign->target);
    return ADVICE_UNMEASURED;
}

static int advise_dying(Db *db, const Stuck *stuck, Evidence evidence) {
    CLEANUP(bug_done) Bug bug = { 0 };

    const int r = bug_get(db, stuck->bug_id, &bug);
    if (r < 0)
        return r;
    json_put_count(evidence.advice, "bug", bug.id);
    json_put_count(evidence.advice, "runs", stuck->runs);
    json_put_count(evidence.advice, "failed_runs", stuck->failures);
    buffer_printf(evidence.text,
                  "%" PRId64 " of its last %" PRId64 " runs ended in a finding, one in every %s, most often "
                  "bug %" PRId64 " (%s); fix that, or have the harness pass over such inputs",
                  stuck->failures, stuck->runs, format_span(stuck->life).text, bug.id, bug.title);
    return 0;
}

int advice_find(Db *db, const Campaign *campaign, const Target *target, json_t **ret_advice) {
    CLEANUP(attempt_list_done) AttemptList builds = { 0 };
    CLEANUP(coverage_report_done) CoverageReport report = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_JSON json_t *advice = must_have(json_pack("{sn sn}", "kind", "text"));
    const Evidence evidence = { .target = campaign->target, .advice = advice, .text = &text };
    AdviceKind kind = ADVICE_KNOWN_BUG;
    Stuck stuck = { 0 };

    int r = attempt_list_distinct(db, campaign->id, &builds) ?: stuck_judge(db, campaign, &builds, &stuck);
    if (stuck.cause != STUCK_NOT && coverage_report_open(db_state(db), campaign->target, &report) == 0 &&
        is_untried(report.summary, campaign, &builds, &stuck))
        stuck.cause = STUCK_NOT;
    if (r == 0 && stuck.cause == STUCK_DYING)
        r = advise_dying(db, &stuck, evidence);
    else if (r == 0 && stuck.cause == STUCK_DRY)
        kind = advise_dry(&report, campaign, target, &builds, &stuck, evidence);
    if (r < 0)
        return r;
    json_put_text(advice, "kind", advice_kind_names[kind]);
    json_put_text(advice, "text", buffer_text(&text));
    *ret_advice = stuck.cause == STUCK_NOT ? NULL : TAKE(advice);
    return 0;
}
