#include <math.h>

#include "base/text.h"
#include "compare.h"
#include "html.h"
#include "sections.h"

/* The path is from the top of the tree, where make runs. */
__asm__(".pushsection .rodata\n"
        "page_style: .incbin \"bin/fuzz-report/style.css\"\n"
        ".byte 0\n"
        ".popsection");
extern const char page_style[] __attribute__((visibility("hidden")));

static void write_head(Buffer *out, const char *title) {
    html(out,
         "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
         "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
         "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
         "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
         "<meta name='referrer' content='no-referrer'>\n"
         "<title>%s</title>\n",
         title);
    buffer_printf(out, "<style>\n%s</style>\n</head>\n", page_style);
}

static ShortText short_commit(const Round *round) {
    ShortText out;
    (void) snprintf(out.text, sizeof out.text, "%.12s", json_get_text(round->json, "commit"));
    return out;
}

/* What was fuzzed, and when. */
static void write_origin(Buffer *out, const Round *round) {
    const char *repository = json_get_text(round->json, "repository");

    html(out, "<p>");
    html_link(out, json_get_text(round->json, "url"), round->name.text);
    html(out, " started ");
    html_time(out, json_get_time(round->json, "started_at"));
    html(out, " on <b><bdi>%s</bdi></b></p>\n<p class='quiet'>Commit <code>%s</code> of ",
         json_get_text(round->json, "ref"), short_commit(round).text);
    html_time(out, json_get_time(round->json, "committed_at"));
    html(out, " in ");
    html_link(out, repository, repository);
    html(out, "</p>\n");
}

typedef struct Verdict {
    size_t failed, unknown, new;
} Verdict;

static Verdict verdict_of(const Round *round) {
    Verdict verdict = { 0 };
    for (const TargetResult *result = round->results; result < round->results + round->count; result++) {
        verdict.failed += result_failed_at_all(result);
        verdict.unknown += !result_failed_at_all(result) && !result_passed_all(result);
        for (const FailureKind *kind = failure_kinds; kind->one; kind++)
            verdict.new += failure_is_new(round, result, kind);
    }
    return verdict;
}

static void write_verdict(Buffer *out, const Round *round) {
    const Verdict verdict = verdict_of(round);
    const ShortText targets = format_counted((double) round->count, "target", "targets");

    if (verdict.failed > 0)
        html(out, "<b class='bad'>%s of %s failed.</b>", format_number((double) verdict.failed).text,
             targets.text);
    else if (verdict.unknown > 0)
        html(out, "<b class='warn'>No failure is known in %s.</b>", targets.text);
    else
        html(out, "<b class='good'>No failure in %s.</b>", targets.text);
    if (verdict.new > 0)
        html(out, " <span>%s.</span>",
             format_counted((double) verdict.new, "new failure", "new failures").text);
    if (verdict.unknown > 0)
        html(out, " <span>%s did not say.</span>",
             format_counted((double) verdict.unknown, "target", "targets").text);
}

static void write_total(Buffer *out, const Round *round, const char *name, Figure figure) {
    double sum = 0;
    size_t known = 0;
    for (const TargetResult *result = round->results; result < round->results + round->count; result++)
        if (!isnan(result->figures[figure])) {
            sum += result->figures[figure];
            known++;
        }
    if (known == 0)
        sum = NAN;
    html(out, "<div><dt>%s</dt><dd>", name);
    if (known > 0 && known < round->count)
        html(out, "<small>at least</small> ");
    html(out, "%s</dd></div>\n", (figure == FIGURE_SECONDS ? format_seconds(sum) : format_number(sum)).text);
}

static void write_totals(Buffer *out, const Round *round) {
    html(out, "<dl class='totals'>\n");
    write_total(out, round, "Crashes", FIGURE_CRASHES);
    write_total(out, round, "Timeouts", FIGURE_TIMEOUTS);
    write_total(out, round, "New inputs", FIGURE_NEW_INPUTS);
    write_total(out, round, "Executions", FIGURE_EXECUTIONS);
    write_total(out, round, "Time fuzzed", FIGURE_SECONDS);
    html(out, "</dl>\n");
}

static void write_baseline(Buffer *out, const Round *round) {
    const char *commit = json_get_text(round->before->json, "commit");

    html(out, "<p class='quiet'>%s started ", round->before->name.text);
    html_time(out, json_get_time(round->before->json, "started_at"));
    html(out, " on <bdi>%s</bdi>, at ", json_get_text(round->before->json, "ref"));
    if (streq(commit, json_get_text(round->json, "commit")))
        html(out, "the same commit.</p>\n");
    else
        html(out, "commit <code>%s</code>.</p>\n", short_commit(round->before).text);
}

static void write_earlier(Site *site, const Round *round, int level) {
    Buffer *out = &site->page;

    html(out, "<details class='round'><summary>%s, ", round->name.text);
    html_time(out, json_get_time(round->json, "started_at"));
    html(out, ": ");
    write_verdict(out, round);
    html(out, "</summary>\n");
    write_origin(out, round);
    write_totals(out, round);
    failures_write(site, round, level);
    targets_write(out, round);
    html(out, "</details>\n");
}

/* No target's name has a colon, so these ids cannot clash with a target's. */
static void write_heading(Buffer *out, const Round *round, int level, const char *id, const char *text) {
    html(out, "<h%d class='part' id='%s:%s'>%s</h%d>\n", level, round->project, id, text, level);
}

static void write_project(Site *site, const Round *round, int level) {
    const bool failed = verdict_of(round).failed > 0;
    const char *project = round->project;
    Buffer *out = &site->page;

    write_origin(out, round);
    html(out, "<p class='verdict'>");
    write_verdict(out, round);
    html(out, "</p>\n");
    write_totals(out, round);

    html(out, "<nav aria-label='Parts of %s'>", project);
    if (round->before)
        html(out, "<a href='#%s:changes'>Changes</a> ", project);
    if (failed)
        html(out, "<a href='#%s:failures'>Failures</a> ", project);
    html(out, "<a href='#%s:targets'>Targets</a>", project);
    if (round->before)
        html(out, " <a href='#%s:earlier'>Earlier rounds</a>", project);
    html(out, "</nav>\n");

    if (round->before) {
        write_heading(out, round, level, "changes", "Changes since the last round");
        write_baseline(out, round);
        changes_write(out, round, level + 1);
    }
    if (failed) {
        write_heading(out, round, level, "failures", "Failures");
        failures_write(site, round, level + 1);
    }
    write_heading(out, round, level, "targets", "Targets");
    html(out,
         "<p class='quiet'>New inputs are the queue entries that this round found. Map edges are slots of "
         "the engine's instrumentation map, not source coverage.%s</p>\n",
         round->before
             ? " A trend runs from older rounds to this one, and breaks where two are not comparable."
             : "");
    targets_write(out, round);
    if (round->before)
        write_heading(out, round, level, "earlier", "Earlier rounds");
    for (const Round *earlier = round->before; earlier; earlier = earlier->before)
        write_earlier(site, earlier, level + 1);
}

static void write_projects(Site *site, const History *history) {
    const Round *const end = history->rounds + history->count;
    Buffer *out = &site->page;

    html(out, "<ul>\n");
    for (const Round *round = history->rounds; round < end; round++)
        if (round->newest) {
            html(out, "<li><a href='#%s'>%s</a>: ", round->project, round->project);
            write_verdict(out, round);
            html(out, "\n");
        }
    html(out, "</ul>\n");
    for (const Round *round = history->rounds; round < end; round++)
        if (round->newest) {
            html(out, "<h2 class='project' id='%s'>%s</h2>\n", round->project, round->project);
            write_project(site, round, 3);
        }
}

void page_write(Site *site, const History *history, const char *title) {
    AUTO_FREE char *usual =
        xasprintf("Fuzzing %s", history->projects == 1 ? history->rounds->project : "rounds");
    Buffer *out = &site->page;

    write_head(out, title ?: usual);
    html(out, "<body>\n<main>\n<h1>%s</h1>\n", title ?: usual);
    if (history->projects == 0)
        html(out, "<p>No round has finished yet.</p>\n");
    else if (history->projects == 1)
        write_project(site, history->rounds, 2);
    else
        write_projects(site, history);
    html(out, "</main>\n<footer>Made by fuzz-report, of fuzzpipe.</footer>\n</body>\n</html>\n");
}
