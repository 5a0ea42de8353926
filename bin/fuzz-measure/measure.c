/* fuzz-cov runs twice: around the target, where that runs, and then on what it has left, for the
 * names of functions. The target can write those files, so the second is confined too. */
#include "measure.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "process/child.h"
#include "runner/sandbox.h"
#include "state/layout.h"

#define TIME_LIMIT (2 * HOUR)

enum {
    FUNCTIONS_MAX = 200000,
    NAME_SIZE_MAX = 1000,
};

void coverage_done(CorpusCoverage *coverage) {
    json_decref(coverage->summary);
    json_decref(coverage->reached);
    free(coverage->message);
}

static void put_name(json_t *object, const char *key, const char *name) {
    AUTO_FREE char *cut = xstrndup(name, MIN(strlen(name), NAME_SIZE_MAX));
    json_put_text(object, key, cut);
}

static void take_line(CorpusCoverage *coverage, const char *line) {
    AUTO_JSON json_t *object = json_loads(line, 0, NULL);
    const char *name = json_get_text(object, "function");

    if (!json_is_object(object))
        str_replace(&coverage->message, xstrdup(startswith(line, "fuzz-cov: ") ?: line));
    else if (!coverage->summary && json_get_count(object, "measured_edges") != ABSENT)
        coverage->summary = TAKE(object);
    else if (name && coverage->reached) {
        coverage->total_functions++;
        if (json_get_count(object, "measured_edges") <= 0 || ++coverage->reached_functions > FUNCTIONS_MAX)
            return;
        /* Builds differ in their directories. */
        json_t *function = must_have(json_object());
        put_name(function, "function", name);
        put_name(function, "file", path_basename(json_get_text(object, "file") ?: ""));
        (void) json_array_append_new(coverage->reached, function);
    }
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

/* Follows our child and its output to their ends. Returns its status, or a negative errno. */
static int follow(Run *run, int signals, CorpusCoverage *coverage, Error *error) {
    Reading reading = { .lines.limit = 256 * KIB, .coverage = coverage };
    const ChildOptions options = { .out = { .receive = take_output, .context = &reading },
                                   .timeout = TIME_LIMIT,
                                   .signals = signals };
    Child child;

    const int r = child_adopt(&child, run->pid, take_fd(&run->output), &options);
    if (r < 0)
        return error_set(error, r, "cannot watch fuzz-cov: %m");
    child_wait_until(&child, INT64_MAX);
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
    strv_add_all(&run->tool, "--json", "--totals-only", "--shared", "--jobs=1", "--budget=1m", "-o",
                 seen_output, "--");
    return 0;
}

static int count_edges(Run *run, int signals, CorpusCoverage *coverage, Error *error) {
    const Runner *runner = runner_of(run->target);
    Error ignored;

    int r = runner->check(run, false, error);
    if (r < 0)
        return r;
    (void) tree_adopt_orphans();
    r = runner->start(run, error) ?: follow(run, signals, coverage, error);
    tree_kill_children(NULL, 0);
    if (runner->clean(run, &ignored) < 0)
        strv_add(&run->warnings, ignored.message);
    if (r < 0)
        return r;
    return r > 0 || !coverage->summary ? fail_with_message(coverage, error) : 0;
}

static int name_functions(Run *run, const char *program, const char *output, int signals,
                          CorpusCoverage *coverage, Error *error) {
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP);
    CLEANUP(strv_done) Strv argv = { 0 }, command = { 0 }, writable = { 0 };

    strv_add_all(&command, program, "--json", "functions", output);
    strv_add(&writable, output);
    /* A native binary may have its debugging information beside it. */
    const Target *seen =
        target_program(run->target) ? run->target : &(Target){ .command = command, .directory = tmp };
    const Run confined = { .config = run->config, .target = seen, .tool = command };

    int r = run_make_directory(tmp, error);
    strv_add(&writable, tmp);
    if (r == 0 && run->target->settings.sandbox && (run->wrapper.count > 0 || !run->lenient))
        r = sandbox_wrap(&confined, &writable, tmp, &argv, error);
    strv_extend(&argv, &command);
    if (r == 0 && (r = run_spawn(run, (Spawn){ .argv = &argv })) < 0)
        return error_set(error, r, "cannot run %s: %m", argv.items[0]);
    coverage->reached = must_have(json_array());
    if (r == 0)
        r = follow(run, signals, coverage, error);
    return r > 0 ? fail_with_message(coverage, error) : r;
}

int measure_run(Run *run, int signals, CorpusCoverage *coverage, Error *error) {
    AUTO_FREE char *program = process_sibling("fuzz-cov");
    AUTO_FREE char *output = path_join(run->directory, RUN_OUTPUT);

    int r = set_tool(run, program, output, error) ?: count_edges(run, signals, coverage, error);
    if (r < 0)
        return r;
    warn_of_message(run, coverage);
    r = name_functions(run, program, output, signals, coverage, error);
    if (r == 0)
        warn_of_message(run, coverage);
    if (r < 0) {
        strv_addf(&run->warnings, "no functions are counted: %s", error->message);
        coverage->total_functions = coverage->reached_functions = ABSENT;
    }
    if (r < 0 || coverage->reached_functions > FUNCTIONS_MAX)
        json_decref(TAKE(coverage->reached));
    return r == -EINTR ? r : 0;
}
