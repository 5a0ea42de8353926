#include "campaign/yield-report.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/bug.h"

static const char *const trend_reasons[TREND_COUNT] = {
    [TREND_NEW] = "new build",
    [TREND_GROWING] = "still growing",
    [TREND_PLATEAU] = "on a plateau",
    [TREND_DYING] = "dying on a known bug",
    [TREND_UNMEASURED] = "its engine reports no coverage",
};

static int load_reason(Db *db, const Campaign *campaign, char **ret_reason) {
    CLEANUP(bug_done) Bug bug = { 0 };

    const int r = campaign->dying_on == ABSENT ? -ENOENT : bug_get(db, campaign->dying_on, &bug);
    if (r < 0 && r != -ENOENT)
        return r;
    *ret_reason = r == 0 ? xasprintf("dying on bug %" PRId64 ": %s", bug.id, bug.title)
                         : xstrdup(trend_reasons[campaign->trend]);
    return 0;
}

int yield_report_load(Db *db, const Campaign *campaign, YieldReport *report) {
    return load_reason(db, campaign, &report->reason) ?: credit_list(db, campaign->target, &report->credits);
}

void yield_report_done(YieldReport *report) {
    str_replace(&report->reason, NULL);
    credit_list_done(&report->credits);
}

static json_t *credits_to_json(const CreditList *credits, const char *kind) {
    json_t *array = must_have(json_array());
    LIST_FOREACH (credit, credits)
        if (streq(credit->kind, kind))
            (void) json_array_append_new(array, credit_to_json(credit));
    return array;
}

void yield_report_put(const YieldReport *report, json_t *object) {
    (void) json_object_set_new(object, "yield_reason", json_null());
    json_put_text(object, "yield_reason", report->reason);
    (void) json_object_set_new(object, "variants", credits_to_json(&report->credits, "variant"));
    (void) json_object_set_new(object, "levers", credits_to_json(&report->credits, "lever"));
}

void credits_print(const CreditList *credits) {
    CLEANUP(table_done) Table table = table_new("KIND NAME ATTEMPTS CPU NEW-EDGES NEW-BUGS");

    if (credits->count == 0)
        return;
    LIST_FOREACH (credit, credits) {
        table_add(&table, credit->kind);
        table_add(&table, credit->name);
        table_add(&table, output_number(credit->attempts).text);
        table_add(&table, format_duration(credit->cpu_time).text);
        table_add(&table, output_number(credit->new_edges).text);
        table_add(&table, output_number(credit->new_bugs).text);
    }
    (void) putchar('\n');
    output_line("In all campaigns of %s:", credits->items[0].target);
    table_print(&table);
}

static ShortText format_with_unit(double value, const char *unit) {
    ShortText text = { "-" };
    if (value >= 0)
        (void) snprintf(text.text, sizeof text.text, "%.30s%.2s", format_rate(value).text, unit);
    return text;
}

ShortText format_portion(double portion) {
    return format_with_unit(portion * 100, "%");
}

ShortText format_yield(double per_second) {
    return format_with_unit(per_second * HOUR / SECOND, "/h");
}
