#include "campaign/describe.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"
#include "policy/actor.h"
#include "process/sanitizers.h"

ShortText format_rate(double per_second) {
    ShortText text = format_count(per_second < 0 ? ABSENT : (int64_t) (MIN(per_second, 1e15) + 0.5));
    if (per_second > 0 && per_second < 10)
        (void) snprintf(text.text, sizeof text.text, "%.2g", per_second);
    return text;
}

ShortText format_age(int64_t time) {
    const int64_t age = time_now() - time;
    ShortText text = { "-" };
    if (time != ABSENT)
        (void) snprintf(text.text, sizeof text.text, "%.40s ago",
                        format_duration(MAX(age, 0) / SECOND * SECOND).text);
    return text;
}

static bool never_ran(const Campaign *campaign) {
    return campaign->state == STATE_COMPLETED && campaign->attempt_count == 0;
}

const char *campaign_state_word(const Campaign *campaign) {
    const bool is_starting = campaign->state == STATE_RESTARTING || campaign->state == STATE_STARTING;

    if (campaign->exit_reason == REASON_STOPPED)
        return "stopped";
    if (campaign->exit_reason == REASON_DURATION_REACHED && never_ran(campaign))
        return "expired";
    if (is_starting && campaign->starts_from == STATE_PAUSED)
        return "resuming";
    if (is_starting && (campaign->starts_from == STATE_RUNNING || campaign->starts_from == STATE_CRASHED))
        return state_names[STATE_RESTARTING];
    return state_names[campaign->state];
}

char *actor_describe(const char *actor) {
    const char *trigger = startswith(actor, ACTOR_HOOK " ");

    if (streq(actor, ACTOR_API))
        return xstrdup("from the dashboard or the API");
    if (streq(actor, ACTOR_START_ALL))
        return xstrdup("from the dashboard");
    if (streq(actor, ACTOR_HOOK))
        return xstrdup("by the CI hook");
    return trigger ? xasprintf("by the CI hook (%s)", trigger) : xasprintf("by %s", actor);
}

typedef enum Wording {
    WORDING_PLAIN,
    WORDING_STORED,
} Wording;

static char *ending_note(const Campaign *campaign, Wording wording) {
    Buffer note = { 0 };

    buffer_puts(&note, reason_names[campaign->exit_reason]);
    if (campaign->stopped_by) {
        AUTO_FREE char *who = wording == WORDING_PLAIN ? actor_describe(campaign->stopped_by)
                                                       : xasprintf("by %s", campaign->stopped_by);
        buffer_printf(&note, " %s", who);
    }
    if (wording == WORDING_PLAIN && never_ran(campaign))
        buffer_puts(&note, " before it ran");
    if (campaign->detail)
        buffer_printf(&note, ": %s", campaign->detail);
    return buffer_take(&note);
}

/* budgetd's "waits for CPU: needs 1 of a budget of 2 CPUs" reads as if it would fit. */
static char *waiting_note(const char *waiting) {
    const char *needs = startswith(waiting, "waits for ") ? strstr(waiting, ": needs ") : NULL;
    return needs ? xasprintf("%.*s: too little is free; it%s", (int) (needs - waiting), waiting, needs + 1)
                 : xstrdup(waiting);
}

static char *state_note(const Campaign *campaign, Wording wording) {
    if (state_is_final(campaign->state))
        return ending_note(campaign, wording);
    if (campaign->state == STATE_RUNNING)
        return xstrdup(campaign->enforced || !campaign->supervised ? "" : "limits are not enforced");
    if (campaign->waiting)
        return wording == WORDING_PLAIN ? waiting_note(campaign->waiting) : xstrdup(campaign->waiting);
    return xstrdup(campaign->detail ?: "");
}

static char *whole_note(const Campaign *campaign, Wording wording) {
    CLEANUP(strv_done) Strv parts = { 0 };
    AUTO_FREE char *note = state_note(campaign, wording);
    const int64_t count = campaign->unsaved_reports;

    if (note[0] != '\0')
        strv_add(&parts, note);
    if (count > 0)
        strv_addf(&parts,
                  "%" PRId64 " sanitizer report%s printed and no input was kept; "
                  "set halt_on_error=1 in the sanitizer's options",
                  count, count == 1 ? " was" : "s were");
    if (campaign->module_problem)
        strv_add(&parts, campaign->module_problem);
    if (campaign->variant_problem)
        strv_add(&parts, campaign->variant_problem);
    return strv_join(&parts, "; ");
}

char *campaign_note(const Campaign *campaign) {
    return whole_note(campaign, WORDING_PLAIN);
}

char *campaign_stored_note(const Campaign *campaign) {
    return whole_note(campaign, WORDING_STORED);
}

char *campaign_state_and_note(const Campaign *campaign) {
    AUTO_FREE char *note = campaign_note(campaign);
    const char *word = campaign_state_word(campaign);

    if (campaign->exit_reason == REASON_STOPPED) /* the note starts with that word */
        return TAKE(note);
    return note[0] ? xasprintf("%s (%s)", word, note) : xstrdup(word);
}

char *options_note(const Strv *env) {
    const char *variable = sanitizer_going_on(env);
    return variable ? xasprintf("%s lets the sanitizer go on, so its reports may be printed with no input "
                                "kept, and unseen in fork mode or under AFL++; set halt_on_error=1 there",
                                variable)
                    : NULL;
}

ShortText format_edges(const Campaign *campaign) {
    ShortText text = { "-" };
    if (campaign->coverage_edges != ABSENT)
        (void) snprintf(text.text, sizeof text.text, "%" PRId64 "%s", campaign->coverage_edges,
                        campaign->edges_caveat == EDGES_MAY_BE_INFLATED ? "?" : "");
    return text;
}

const char *edges_note(const Campaign *campaign) {
    static const char *const notes[EDGES_CAVEAT_COUNT] = {
        [EDGES_UNCOUNTED] = "Fork mode gave no true count of edges; 'fuzzctl coverage' measures them.",
        [EDGES_MAY_BE_INFLATED] = "Edges with a ? were stored from fork mode, and may be too high.",
    };
    return notes[campaign->edges_caveat];
}

char *campaign_describe(const Campaign *campaign) {
    CLEANUP(strv_done) Strv parts = { 0 };
    AUTO_FREE char *state = campaign_state_and_note(campaign);

    if (campaign->executions != ABSENT)
        strv_addf(&parts, "%s executions", format_count(campaign->executions).text);
    if (campaign->exec_per_second >= 0 && campaign->state == STATE_RUNNING)
        strv_addf(&parts, "%s/s", format_rate(campaign->exec_per_second).text);
    if (campaign->coverage_edges != ABSENT)
        strv_addf(&parts, "%s edges", format_edges(campaign).text);
    if (campaign->attempt_count > 0)
        strv_addf(&parts, "%" PRId64 " finding%s", campaign->crash_count,
                  campaign->crash_count == 1 ? "" : "s");

    AUTO_FREE char *figures = strv_join(&parts, ", ");
    return xasprintf("%s%s%s", state, figures[0] ? ": " : "", figures);
}
