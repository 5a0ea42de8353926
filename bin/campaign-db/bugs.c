/* The verbs bugs and bug. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/queue.h"
#include "event/bug-variants.h"
#include "export.h"

char *bug_targets_text(const Bug *bug) {
    CLEANUP(strv_done) Strv names = { 0 };
    json_parse_strv(bug->targets, &names);
    return strv_join(&names, ",");
}

static void add_row(Table *table, const Bug *bug) {
    AUTO_JSON json_t *variants = json_loads(bug->variants ?: "[]", 0, NULL);
    AUTO_FREE char *targets = bug_targets_text(bug), *failing = bug_variants_failing(variants);
    AUTO_FREE char *builds = failing ? xasprintf(" (fails in %s)", failing) : NULL;
    table_add(table, output_number(bug->id).text);
    table_add(table, bug_status_names[bug->status]);
    table_add(table, severity_names[bug->severity]);
    table_add(table, output_number(bug->hits).text);
    table_add(table, output_time(bug->first_seen).text);
    table_add(table, format_age(bug->last_seen).text);
    table_add(table, targets);
    table_addf(table, "%s%s%s%s%s%s", bug->title, builds ?: "", bug->regression ? " (regression)" : "",
               bug->silent_modules ? " (a module is silent)" : "",
               bug->reproduced < bug->runs ? " (flaky)" : "", bug->weak ? " (weak)" : "");
}

int verb_bugs(Call *call) {
    CLEANUP(table_done) Table table =
        table_new("BUG STATUS SEVERITY HITS [FIRST-SEEN] LAST-SEEN TARGETS TITLE");
    CLEANUP(bug_id_list_done) BugIdList ids = { 0 };
    CLEANUP(bug_done) Bug bug = { 0 };
    /* GitHub opens an alert for every result in SARIF, whatever else that says. */
    const BugFilter filter = { .target = call->arguments[0] ?: call->target,
                               .status = call->status,
                               .only_open = call->sarif && !call->status,
                               .limit = call->limit };
    const BugOrder usual = call->json || call->sarif ? BUG_ORDER_ID : BUG_ORDER_SEVERITY;
    const BugOrder order =
        call->sort ? (BugOrder) name_lookup(bug_order_names, BUG_ORDER_COUNT, call->sort) : usual;
    int64_t waiting = 0;

    if (call_check_target(call, filter.target) < 0 || bug_list_ids(call->db, &filter, order, &ids) < 0)
        return call_fail(call);
    if (call->sarif)
        return export_sarif(call, &ids);
    LIST_FOREACH (id, &ids) {
        if (bug_get(call->db, *id, &bug) < 0)
            return call_fail(call);
        if (bug.id != *id) /* it has just been merged into another */
            continue;
        if (call->json)
            output_json(bug_to_json(&bug));
        else
            add_row(&table, &bug);
        table_flush(&table);
    }
    if (call->json)
        return EXIT_SUCCESS;

    table_print(&table);
    if (queue_count_unreproduced(call->db, &waiting) == 0 && waiting > 0)
        (void) printf("\nArtifacts that do not fail alone: %" PRId64 "; see 'fuzzctl crashes'.\n", waiting);
    if (queue_length(call->db, INT32_MAX, NULL, &waiting) == 0 && waiting > 0)
        (void) printf("\nArtifacts that wait for triage: %" PRId64 ".\n", waiting);
    return EXIT_SUCCESS;
}

static int set_status(const Call *call, const Bug *bug, BugStatus status) {
    return bug_set_status(call->db, bug->id, status, NULL) < 0 ? call_fail(call) : EXIT_SUCCESS;
}

static int report(const Call *call, const Bug *bug) {
    const char *url = call->arguments[2];
    if (!bug_url_is_valid(url))
        return cli_usage("'%s' is no URL; give that of the report, from https://", url);
    return bug_report(call->db, bug, url) < 0 ? call_fail(call) : EXIT_SUCCESS;
}

static int ignore(const Call *call, const Bug *bug) {
    return set_status(call, bug, BUG_IGNORED);
}

static int fix(const Call *call, const Bug *bug) {
    return bug_fix(call->db, bug->id) < 0 ? call_fail(call) : EXIT_SUCCESS;
}

static int reopen(const Call *call, const Bug *bug) {
    return set_status(call, bug, BUG_NEW);
}

static int parse_id(const char *text, int64_t *ret_id) {
    return parse_integer(text, 0, INT64_MAX, ret_id) < 0
               ? cli_usage("'%s' is no id; 'fuzzctl bugs' lists them", text)
               : EXIT_SUCCESS;
}

static int merge(const Call *call, const Bug *bug) {
    CLEANUP(bug_done) Bug other = { 0 };
    int r = db_begin(call->db, TRANSACTION_DURABLE), status = EXIT_SUCCESS;
    int64_t id;

    for (char **word = call->arguments + 2; r == 0 && *word; word++) {
        status = parse_id(*word, &id);
        r = status == EXIT_SUCCESS ? bug_get(call->db, id, &other) : -EINVAL;
        if (r == 0)
            r = bug_merge(call->db, bug->id, other.id);
    }
    r = db_end(call->db, r);
    if (status != EXIT_SUCCESS)
        return status;
    return r < 0 ? call_fail(call) : EXIT_SUCCESS;
}

static int split(const Call *call, const Bug *bug) {
    int64_t ids[BUG_ARGUMENTS_MAX], new_id;
    size_t count = 0;

    for (char **word = call->arguments + 2; *word; word++)
        if (parse_id(*word, &ids[count++]) != EXIT_SUCCESS)
            return EXIT_USAGE;
    if (bug_split(call->db, bug->id, ids, count, &new_id) < 0)
        return call_fail(call);
    (void) printf(call->json ? "{\"id\":%" PRId64 "}\n" : "That is now bug %" PRId64 ".\n", new_id);
    return EXIT_SUCCESS;
}

static const struct {
    const char *name;
    int (*run)(const Call *call, const Bug *bug);
    bool writes;
    size_t min_more, max_more;
    const char *usage;
} actions[] = {
    { "show", bug_show, false, 0, 0, "BUG" },
    { "report", report, true, 1, 1, "BUG URL" },
    { "ignore", ignore, true, 0, 0, "BUG" },
    { "fix", fix, true, 0, 0, "BUG" },
    { "reopen", reopen, true, 0, 0, "BUG" },
    { "merge", merge, true, 1, BUG_ARGUMENTS_MAX, "BUG OTHER..." },
    { "split", split, true, 1, BUG_ARGUMENTS_MAX, "BUG EXAMPLE..." },
    { "export", export_bundle, false, 1, 1, "BUG DIRECTORY" },
};

int verb_bug(Call *call) {
    CLEANUP(bug_done) Bug bug = { 0 };
    size_t more = 0;
    int64_t id;
    Error error;

    while (call->arguments[2 + more])
        more++;
    for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
        if (!streq(actions[i].name, call->arguments[0]))
            continue;
        if (more < actions[i].min_more || more > actions[i].max_more)
            return cli_usage("write: bug %s %s", actions[i].name, actions[i].usage);
        if (parse_id(call->arguments[1], &id) != EXIT_SUCCESS)
            return EXIT_USAGE;
        if (bug_get(call->db, id, &bug) < 0)
            return call_fail(call);
        if (actions[i].writes) {
            db_close(TAKE(call->db));
            if (db_open(call->config.state, DB_WRITE, &call->db, &error) < 0)
                return cli_fail(EXIT_FAILURE, "%s", error.message);
        }
        return actions[i].run(call, &bug);
    }
    return cli_usage("bug cannot '%s'; it can show, report, ignore, fix, reopen, merge, split and export, "
                     "and through fuzzctl bisect and file",
                     call->arguments[0]);
}
