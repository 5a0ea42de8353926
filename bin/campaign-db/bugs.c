/* The verbs bugs and bug. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/queue.h"
#include "differential/answers.h"
#include "event/bug-variants.h"
#include "export.h"

static char *targets_of(const Bug *bug) {
    CLEANUP(strv_done) Strv names = { 0 };
    json_parse_strv(bug->targets, &names);
    return strv_join(&names, ",");
}

static void add_row(Table *table, const Bug *bug) {
    AUTO_JSON json_t *variants = json_loads(bug->variants ?: "[]", 0, NULL);
    AUTO_FREE char *targets = targets_of(bug), *failing = bug_variants_failing(variants);
    AUTO_FREE char *builds = failing ? xasprintf(" (fails in %s)", failing) : NULL;
    table_add(table, output_number(bug->id).text);
    table_add(table, bug_status_names[bug->status]);
    table_add(table, output_number(bug->hits).text);
    table_add(table, output_time(bug->first_seen).text);
    table_add(table, format_age(bug->last_seen).text);
    table_add(table, targets);
    table_addf(table, "%s%s%s%s%s%s", bug->title, builds ?: "", bug->regression ? " (regression)" : "",
               bug->silent_modules ? " (a module is silent)" : "",
               bug->reproduced < bug->runs ? " (flaky)" : "", bug->weak ? " (weak)" : "");
}

int verb_bugs(Call *call) {
    CLEANUP(table_done) Table table = table_new("BUG STATUS HITS FIRST-SEEN LAST-SEEN TARGETS TITLE");
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    const char *target = call->arguments[0] ?: call->target;
    int64_t waiting = 0;

    if (call_check_target(call, target) < 0 || bug_list(call->db, target, call->status, &bugs) < 0)
        return call_fail(call);
    if (call->sarif)
        return export_sarif(call, &bugs);
    LIST_FOREACH (bug, &bugs)
        if (call->json)
            output_json(bug_to_json(bug));
        else
            add_row(&table, bug);
    if (call->json)
        return EXIT_SUCCESS;

    table_print(&table);
    if (queue_count_unreproduced(call->db, &waiting) == 0 && waiting > 0)
        (void) printf("\nArtifacts that do not fail alone: %" PRId64 "; see 'fuzzctl crashes'.\n", waiting);
    if (queue_length(call->db, INT32_MAX, NULL, &waiting) == 0 && waiting > 0)
        (void) printf("\nArtifacts that wait for triage: %" PRId64 ".\n", waiting);
    return EXIT_SUCCESS;
}

static void print_example(const Example *example) {
    AUTO_FREE char *answers = answers_format(example->answers);
    AUTO_FREE char *variant = example->variant ? xasprintf(" (%s)", example->variant) : NULL;

    output_line("Example %" PRId64 ", of %s%s: %" PRId64 " hit%s%s%s", example->id, example->target,
                variant ?: "", example->hits, example->hits == 1 ? "" : "s", example->shape[0] ? "; " : "",
                example->shape);
    output_line("  %s", example->input);
    output_line("  %s%s; failed in %" PRId64 " of %" PRId64 " replays%s", format_size(example->size).text,
                example->minimised ? ", minimised" : "", example->reproduced, example->runs,
                example->passes ? "; passes on the present build" : "");
    if (example->results && !example->suspects)
        output_foreign("    ", example->results);
    if (answers)
        output_foreign("    ", answers);
}

static void print_range(const char *label, const char *last_good, const char *first_bad) {
    if (last_good && first_bad && streq(last_good, first_bad))
        output_line("  %-11s a rebuild of %s", label, format_revision(first_bad).text);
    else if (last_good && first_bad)
        output_line("  %-11s %s..%s", label, format_revision(last_good).text,
                    format_revision(first_bad).text);
    else if (first_bad)
        output_line("  %-11s %s, or before", label, format_revision(first_bad).text);
}

static void print_history(const Bug *bug) {
    if (bug->split_from != ABSENT)
        output_line("  split from  bug %" PRId64, bug->split_from);
    if (bug->revision)
        output_line("  found at    %s", bug->revision);
    print_range("came with", bug->last_good_revision, bug->first_bad_revision);
    if (bug->regressed_at != ABSENT)
        output_line("  regression  %s, after a fix", output_time(bug->regressed_at).text);
    print_range("back with", bug->regression_last_good_revision, bug->regression_first_bad_revision);
}

static void print_suspects(const Bug *bug) {
    CLEANUP(strv_done) Strv suspects = { 0 };

    json_parse_strv(bug->suspects, &suspects);
    AUTO_FREE char *names = strv_join(&suspects, ", ");
    AUTO_FREE char *silence = silence_describe(bug->silent_modules);
    if (bug->suspects)
        output_line("  suspects    %s", names);
    if (bug->silent_modules)
        output_line("  not fixed   %s", silence);
}

static void print_variants(const Bug *bug) {
    AUTO_FREE char *lines = bug_variants_describe(bug->variants);
    const char *label = "variants";

    for (char *rest = lines; rest && *rest; label = "")
        output_line("  %-11s %s", label, strsep(&rest, "\n"));
}

static int show(const Call *call, const Bug *bug) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    AUTO_FREE char *targets = targets_of(bug);

    if (example_list(call->db, bug->id, &examples) < 0)
        return call_fail(call);
    if (call->json) {
        output_json(bug_with_examples_to_json(bug, &examples));
        return EXIT_SUCCESS;
    }

    output_line("Bug %" PRId64 ": %s", bug->id, bug->title);
    output_line("  status      %s%s%s", bug_status_names[bug->status], bug->url ? ", " : "", bug->url ?: "");
    output_line("  first seen  %s", output_time(bug->first_seen).text);
    output_line("  last seen   %s", output_time(bug->last_seen).text);
    output_line("  hits        %" PRId64 ", which cost about %s", bug->hits,
                format_duration(bug->lost_time).text);
    output_line("  targets     %s", targets);
    print_variants(bug);
    print_suspects(bug);
    print_history(bug);
    output_line("  signature   %s%s", bug->signature, bug->weak ? ", weak: the report said too little" : "");
    LIST_FOREACH (example, &examples) {
        (void) putchar('\n');
        print_example(example);
    }
    LIST_FOREACH (example, &examples)
        if (example->id == bug->example_id && example->report[0] != '\0') {
            AUTO_FREE char *report = answers_strip(example->report);
            (void) putchar('\n');
            output_foreign("  ", report);
        }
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
    { "show", show, false, 0, 0, "BUG" },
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
    return cli_usage("bug cannot '%s'; it can show, report, ignore, fix, reopen, merge, split and export",
                     call->arguments[0]);
}
