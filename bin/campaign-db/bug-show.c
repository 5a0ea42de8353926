/* bug show. */
#include <inttypes.h>

#include "base/text.h"
#include "cli/output.h"
#include "db/issue.h"
#include "differential/answers.h"
#include "event/bug-variants.h"
#include "export.h"
#include "writeup/writeup.h"

enum {
    INLINE_INPUT_MAX = 64
};

static void print_fact(const char *label, const char *text) {
    if (text)
        output_line("  %-11s %s", label, text);
}

static void print_commit(const char *label, const char *commit, const char *subject) {
    if (commit)
        output_line("  %-11s %s%s%s", label, commit, subject ? " " : "", subject ?: "");
}

static void print_turn(const char *label, Bisection bisection) {
    AUTO_FREE char *range = writeup_range(bisection), *subject = NULL;
    AUTO_FREE char *submodule = writeup_submodule(bisection, &subject);

    if (range || bisection.note)
        print_commit(label, range ?: "not known", bisection.is_exact ? bisection.subject : NULL);
    print_commit("  within it", submodule, subject);
    print_fact("", bisection.note);
}

static void print_history(const Bug *bug) {
    if (bug->split_from != ABSENT)
        output_line("  split from  bug %" PRId64, bug->split_from);
    print_fact("found at", bug->revision);
    print_turn("came with", bisection_of(bug, TURN_ARRIVAL));
    if (bug->regressed_at != ABSENT)
        output_line("  regression  %s, after a fix", output_time(bug->regressed_at).text);
    print_turn("back with", bisection_of(bug, TURN_REGRESSION));
    print_turn("fixed by", bisection_of(bug, TURN_FIX));
}

static void print_suspects(const Bug *bug) {
    CLEANUP(strv_done) Strv suspects = { 0 };

    json_parse_strv(bug->suspects, &suspects);
    AUTO_FREE char *names = strv_join(&suspects, ", ");
    AUTO_FREE char *silence = silence_describe(bug->silent_modules);
    print_fact("suspects", bug->suspects ? names : NULL);
    print_fact("not fixed", bug->silent_modules ? silence : NULL);
}

static void print_variants(const Bug *bug) {
    AUTO_FREE char *lines = bug_variants_describe(bug->variants);
    const char *label = "variants";

    for (char *rest = lines; rest && *rest; label = "")
        print_fact(label, strsep(&rest, "\n"));
}

static void print_issues(const Call *call, const Bug *bug) {
    CLEANUP(issue_list_done) IssueList issues = { 0 };

    (void) issue_list(call->db, bug->id, &issues);
    LIST_FOREACH (issue, &issues) {
        print_fact("also at", streq_or_null(issue->url, bug->url) ? NULL : issue->url);
        print_fact("tracker", issue->problem);
    }
}

static void print_facts(const Call *call, const Writeup *writeup) {
    const Bug *bug = writeup->bug;
    AUTO_FREE char *targets = bug_targets_text(bug), *input = writeup_input(writeup, INLINE_INPUT_MAX);
    AUTO_FREE char *command = writeup_repro_command(&call->config, bug);

    output_line("Bug %" PRId64 ": %s", bug->id, bug->title);
    output_line("  status      %s%s%s", bug_status_names[bug->status], bug->url ? ", " : "", bug->url ?: "");
    print_issues(call, bug);
    print_fact("severity", severity_names[bug->severity]);
    output_line("  seen        %s to %s", output_time(bug->first_seen).text,
                output_time(bug->last_seen).text);
    output_line("  hits        %" PRId64 ", which cost about %s", bug->hits,
                format_duration(bug->lost_time).text);
    print_fact("targets", targets);
    print_variants(bug);
    print_suspects(bug);
    print_history(bug);
    output_line("  signature   %s%s", bug->signature, bug->weak ? ", weak: the report said too little" : "");
    print_fact("build", writeup->build);
    print_fact("input", input);
    print_fact("run it", command);
}

static void print_example(const Example *example) {
    AUTO_FREE char *answers = answers_format(example->answers);
    AUTO_FREE char *variant = example->variant ? xasprintf(" (%s)", example->variant) : NULL;

    (void) putchar('\n');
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

int bug_show(const Call *call, const Bug *bug) {
    CLEANUP(writeup_done) Writeup writeup = { 0 };

    if (writeup_load(&call->config, call->db, bug, &writeup) < 0)
        return call_fail(call);
    if (call->json) {
        output_json(bug_with_examples_to_json(bug, &writeup.examples));
        return EXIT_SUCCESS;
    }

    print_facts(call, &writeup);
    if (writeup.brief.count > 0 && !writeup.example->results)
        (void) putchar('\n');
    STRV_FOREACH (line, &writeup.brief)
        if (!writeup.example->results)
            output_line("  %s", line);
    LIST_FOREACH (example, &writeup.examples)
        if (call->full || example == writeup.example)
            print_example(example);

    const size_t others = writeup.examples.count - 1;
    if (call->full) {
        AUTO_FREE char *report = answers_strip(writeup.example->report);
        (void) putchar('\n');
        output_foreign("  ", report);
    } else if (others > 0)
        output_line("Add --full for the whole report, and %zu more example%s.", others,
                    others == 1 ? "" : "s");
    else
        output_line("Add --full for the whole report.");
    return EXIT_SUCCESS;
}
