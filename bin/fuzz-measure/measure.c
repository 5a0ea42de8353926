/* fuzz-cov runs twice: around the target, where that runs, and then on what it has left, for the
 * report. The target can write those files, so the second is confined too. */
#include "measure.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/splitter.h"
#include "base/text.h"
#include "build/origin.h"
#include "cli/cli.h"
#include "process/child.h"
#include "runner/sandbox.h"
#include "state/layout.h"

#define TIME_LIMIT (2 * HOUR)

/* In RUN_OUTPUT, which every runner shows to the tool. */
#define RESULTS "results"
#define PENDING "pending"

void coverage_done(CorpusCoverage *coverage) {
    json_decref(coverage->totals);
    coverage_report_done(&coverage->report);
    free(coverage->message);
}

static void take_line(CorpusCoverage *coverage, const char *line) {
    AUTO_JSON json_t *object = json_loads(line, 0, NULL);

    if (!json_is_object(object))
        str_replace(&coverage->message, xstrdup(startswith(line, "fuzz-cov: ") ?: line));
    else if (!coverage->totals && json_get_count(object, "measured_edges") != ABSENT)
        coverage->totals = TAKE(object);
}

typedef struct Reading {
    Splitter lines;
    CorpusCoverage *coverage;
} Reading;

static void take_output(void *context, const char *data, size_t size) {
    Reading *reading = context;
    Line line;

    while (splitter_next(&reading->lines, &data, &size, &line))
        take_line(reading->coverage, line.text);
}

static void wait_showing(Child *child, const char *target, const char *work) {
    const int64_t start = time_monotonic();

    while (cli_is_terminal(STDERR_FILENO) && child_wait(child, 500)) {
        AUTO_FREE char *text =
            xasprintf("%s: %s, %s", target, work, format_duration(time_monotonic() - start).text);
        cli_progress(text);
    }
    child_wait_until(child, INT64_MAX);
    cli_progress(NULL);
}

/* Follows our child and its output to their ends. Returns its status, or a negative errno. */
static int follow(Run *run, const char *work, int signals, CorpusCoverage *coverage, Error *error) {
    Reading reading = { .lines.limit = 256 * KIB, .coverage = coverage };
    const ChildOptions options = { .out = { .receive = take_output, .context = &reading },
                                   .timeout = TIME_LIMIT,
                                   .signals = signals };
    Child child;

    const int r = child_adopt(&child, run->pid, take_fd(&run->output), &options);
    if (r < 0)
        return error_set(error, r, "cannot watch fuzz-cov: %m");
    wait_showing(&child, run->target_name, work);
    const ChildEnd end = child_finish(&child);
    splitter_done(&reading.lines);

    if (end.cause == CHILD_STOPPED)
        return error_set(error, -EINTR, "interrupted");
    if (end.cause == CHILD_TIMED_OUT)
        return error_set(error, -ETIMEDOUT, "it took over %s; minimise the corpus",
                         format_duration(TIME_LIMIT).text);
    return end.status < 0 ? error_set(error, end.status, "cannot wait for fuzz-cov: %m") : end.status;
}

static int fail_with_message(const CorpusCoverage *coverage, Error *error) {
    return error_set(error, -EIO, "%s", coverage->message ?: "fuzz-cov was ended without a word");
}

static void warn_of_message(Run *run, CorpusCoverage *coverage) {
    if (coverage->message)
        strv_take(&run->warnings, TAKE(coverage->message));
}

static int set_tool(Run *run, const char *program, const char *output, Error *error) {
    AUTO_FREE char *seen_output = NULL;

    const int r = run_make_directory(output, error)
                      ?: runner_of(run->target)->set_tool(run, program, &seen_output, error);
    if (r < 0)
        return r;
    /* A container may run as anyone. The staging directory keeps the host's users out. */
    (void) chmod(output, 0777);
    strv_add_all(&run->tool, "--json", "--totals-only", "--shared", "--jobs=1", "--budget=1m");
    /* libFuzzer has its limit in its command. */
    if (run->target->max_len > 0 && !engine_traits(run->target->engine)->is_in_program)
        strv_addf(&run->tool, "--max-len=%" PRId64, run->target->max_len);
    strv_addf(&run->tool, "--output=%s/" RESULTS, seen_output);
    strv_addf(&run->tool, "--corpus=%s/" PENDING, seen_output);
    strv_add(&run->tool, "--");
    return 0;
}

static int count_edges(Run *run, int signals, CorpusCoverage *coverage, Error *error) {
    const Runner *runner = runner_of(run->target);
    Error ignored;

    (void) tree_adopt_orphans();
    const int r = runner->start(run, error) ?: follow(run, "running its corpus", signals, coverage, error);
    tree_kill_children(NULL, 0);
    if (runner->clean(run, &ignored) < 0)
        strv_add(&run->warnings, ignored.message);
    if (r < 0)
        return r;
    return r > 0 || !coverage->totals ? fail_with_message(coverage, error) : 0;
}

/* Where the source may be, if it is not where it was built. */
static void list_source_directories(const Run *run, Strv *directories) {
    CLEANUP(origin_done) Origin origin = origin_of(run->config, run->target->name, run->target->variant);
    const char *own = target_project(run->target);
    AUTO_FREE char *top = own ? repository_top(own) : NULL;
    const char *const candidates[] = { own, origin.folder, origin.top, top };

    for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
        if (candidates[i] && access(candidates[i], X_OK) == 0 && !strv_contains(directories, candidates[i]))
            strv_add(directories, candidates[i]);
}

static int confine(const Run *run, const Strv *command, const Strv *sources, const Strv *writable,
                   const char *tmp, Strv *argv, Error *error) {
    /* A native binary may have its debugging information beside it. */
    Target seen = target_program(run->target) ? *run->target
                                              : (Target){ .command = *command, .directory = (char *) tmp };
    /* The sandbox shows what a target's arguments name, even below /tmp. */
    seen.engine_args = *sources;
    seen.settings.network = false;

    if (!run->target->settings.sandbox || (run->wrapper.count == 0 && run->lenient))
        return 0;
    return sandbox_wrap(&(Run){ .config = run->config, .target = &seen, .tool = *command }, writable, tmp,
                        argv, error);
}

static int make_report(Run *run, const char *program, const char *output, int signals,
                       CorpusCoverage *coverage, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    AUTO_FREE char *parent = path_join(run->directory, "made"), *report = path_join(parent, "report");
    AUTO_FREE char *results = path_join(output, RESULTS);
    CLEANUP(strv_done) Strv argv = { 0 }, command = { 0 }, writable = { 0 }, sources = { 0 };

    list_source_directories(run, &sources);
    strv_add(&command, program);
    STRV_FOREACH (directory, &sources)
        strv_add_all(&command, "--source-dir", directory);
    strv_add_all(&command, "report", results, report);
    strv_add_all(&writable, output, parent, tmp);

    int r = run_make_directory(tmp, error) ?: run_make_directory(parent, error);
    r = r ?: confine(run, &command, &sources, &writable, tmp, &argv, error);
    if (r < 0)
        return r;
    strv_extend(&argv, &command);
    r = run_spawn(run, (Spawn){ .argv = &argv });
    if (r < 0)
        return error_set(error, r, "cannot run %s: %m", argv.items[0]);
    r = follow(run, "looking for its source and blockers", signals, coverage, error);
    /* Nothing is to change the files once we have looked at them. */
    tree_kill_children(NULL, 0);
    if (r != 0)
        return r < 0 ? r : fail_with_message(coverage, error);
    r = coverage_report_open_path(report, &coverage->report);
    return r < 0 ? error_set(error, r, "cannot read the " REPORT_SUMMARY " of fuzz-cov: %m") : 0;
}

int measure_run(Run *run, Material *material, int signals, CorpusCoverage *coverage, Error *error) {
    AUTO_FREE char *program = process_sibling("fuzz-cov");
    AUTO_FREE char *output = path_join(run->directory, RUN_OUTPUT);
    AUTO_FREE char *pending = path_join(output, PENDING);

    int r = set_tool(run, program, output, error) ?: runner_of(run->target)->check(run, false, error);
    r = r ?: material_gather(material, pending, &run->warnings, error);
    r = r ?: count_edges(run, signals, coverage, error);
    if (r < 0)
        return r;
    warn_of_message(run, coverage);
    r = make_report(run, program, output, signals, coverage, error);
    if (r < 0)
        strv_addf(&run->warnings, "no functions are counted, and no files or blockers: %s", error->message);
    return r == -EINTR ? r : 0;
}
