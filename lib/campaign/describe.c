#include "campaign/describe.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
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

static char *state_note(const Campaign *campaign) {
    if (state_is_final(campaign->state)) {
        const char *reason = reason_names[campaign->exit_reason];
        AUTO_FREE char *ending =
            campaign->stopped_by ? xasprintf("%s by %s", reason, campaign->stopped_by) : xstrdup(reason);
        return campaign->detail ? xasprintf("%s: %s", ending, campaign->detail) : TAKE(ending);
    }
    if (campaign->state == STATE_RUNNING)
        return xstrdup(campaign->enforced || !campaign->supervised ? "" : "limits are not enforced");
    if (campaign->waiting)
        return xstrdup(campaign->waiting);
    return xstrdup(campaign->detail ?: "");
}

char *campaign_note(const Campaign *campaign) {
    CLEANUP(strv_done) Strv parts = { 0 };
    AUTO_FREE char *note = state_note(campaign);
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
    AUTO_FREE char *note = campaign_note(campaign);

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
    AUTO_FREE char *aside = note[0] ? xasprintf(" (%s)", note) : xstrdup("");
    return xasprintf("%s%s%s%s", state_names[campaign->state], aside, figures[0] ? ": " : "", figures);
}
