#include "check.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "copies.h"
#include "corpus/inputs.h"
#include "event/event.h"
#include "process/sanitizers.h"
#include "watch.h"

#define COPY_PREFIX "check-"
#define BATCH_BYTES_MAX (32 * MIB)

enum {
    /* Their paths must fit on a command line. */
    BATCH_INPUTS_MAX = 2048,
    /* For a program that does not say which input it is at. After a failure, each gets a process. */
    BLIND_BATCH_INPUTS_MAX = 128,
    /* Not an exit status: the check goes on. */
    GO_ON = -1,
};

typedef struct Check {
    Run *run;
    int64_t budget;
    int signals;
    char *inputs; /* the directory of copies */

    /* The inputs before next have their verdicts. Those from there up to copied are the batch. */
    Strv paths;
    bool *skipped; /* for each path: it could not be read */
    size_t next;
    size_t copied;
    bool one_by_one; /* the batch has failed as a whole */

    size_t doubted; /* the input that is being given a second run */
    bool symbolizes;
    bool works; /* the target has passed an input */
    bool has_failures;

    /* What the output of the present run has shown. */
    bool began;       /* it has come to the input next */
    bool finished;    /* it has got through the batch */
    size_t successes; /* how many inputs AFL++'s driver has got through */
    Kind kind;
} Check;

static void check_done(Check *check) {
    free(check->inputs);
    strv_done(&check->paths);
    free(check->skipped);
}

static int read_paths(Check *check) {
    CLEANUP(buffer_done) Buffer list = { 0 };

    const int r = fd_read_all(STDIN_FILENO, (size_t) GIB, &list);
    for (size_t at = 0; r == 0 && at < list.size; at += strlen(list.data + at) + 1)
        strv_add(&check->paths, list.data + at);
    check->skipped = xcalloc(check->paths.count + 1, sizeof *check->skipped);
    return r;
}

/* A shell's loop takes them in the order of their names. */
static char *copy_name(size_t index) {
    return xasprintf(COPY_PREFIX "%09zu", index);
}

/* Returns the size of the copy. Like the engine, it reads no more of an input than the target's limit. */
static int64_t copy_input(Check *check, size_t index, Error *error) {
    const char *path = check->paths.items[index];
    const int64_t max_len = check->run->target->max_len;
    CLEANUP(buffer_done) Buffer contents = { 0 };
    AUTO_CLOSE int from = file_open_regular(AT_FDCWD, path);

    int r = from < 0 ? from : fd_read_all(from, (size_t) INPUT_LIMITS.size, &contents);
    check->skipped[index] = r == -ENOENT || r == -EACCES || r == -EBADFD || r == -EFBIG;
    if (check->skipped[index])
        return 0;
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", path);

    const size_t size = max_len > 0 ? MIN(contents.size, (size_t) max_len) : contents.size;
    AUTO_FREE char *name = copy_name(index), *copy = path_join(check->inputs, name);
    AUTO_CLOSE int to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    r = to < 0 || fchmod(to, 0644) < 0 ? negative_errno() : fd_write_all(to, contents.data, size);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", copy) : (int64_t) size;
}

static int copy_batch(Check *check, Error *error) {
    const size_t size_max = check->run->engine->tells_start ? BATCH_INPUTS_MAX : BLIND_BATCH_INPUTS_MAX;
    const size_t end = MIN(check->next + size_max, check->paths.count);

    check->one_by_one = false;
    for (int64_t bytes = 0; check->copied < end && bytes < BATCH_BYTES_MAX; check->copied++) {
        const int64_t size = copy_input(check, check->copied, error);
        if (size < 0)
            return (int) size;
        bytes += size;
    }
    return 0;
}

static void give_verdict(Check *check, const char *verdict) {
    AUTO_FREE char *name = copy_name(check->next), *copy = path_join(check->inputs, name);

    (void) unlink(copy);
    output_line("%s %s", check->skipped[check->next] ? CHECK_SKIPPED : verdict,
                check->paths.items[check->next]);
    check->next++;
}

static void pass_up_to(Check *check, size_t end) {
    while (check->next < end) {
        check->works |= !check->skipped[check->next];
        give_verdict(check, CHECK_PASSED);
    }
}

/* The target may have left a line unfinished, so ours need not be at the start. */
static bool read_line(void *context, const char *line) {
    Check *check = context;
    const char *running = strstr(line, ENGINE_RUNNING);
    const char *number = running ? startswith(path_basename(running), COPY_PREFIX) : NULL;
    int64_t index;

    if (number && parse_integer(number, 0, (int64_t) check->copied - 1, &index) == 0 &&
        (size_t) index >= check->next + check->began) {
        pass_up_to(check, (size_t) index);
        check->began = true;
        check->kind = KIND_CRASH;
        return true;
    }
    if (strstr(line, "ERROR: LeakSanitizer"))
        check->kind = KIND_LEAK;
    else if (strstr(line, "ERROR: libFuzzer: out-of-memory"))
        check->kind = KIND_OOM;
    check->successes += endswith(line, "Execution successful.");
    check->finished |=
        check->next + 1 >= check->copied && strstr(line, "*** NOTE: fuzzing was not performed");
    return false;
}

static bool has_suppressions(const Strv *env) {
    STRV_FOREACH (assignment, env)
        if (strstr(assignment, "SAN_OPTIONS=") && strstr(assignment, "suppressions="))
            return true;
    return false;
}

/* Nobody reads the reports, so their stacks need no names, unless a suppression is to match them. */
static void set_sanitizers(const Check *check, Run *run) {
    Strv *env = &run->setup.env;

    if (!check->symbolizes && !has_suppressions(env))
        sanitizers_force(env, "symbolize=0");
    /* libFuzzer looks for leaks after each input. A shell's loop takes only a signal for a failure. */
    sanitizers_force(env, run->engine->tells_start ? "leak_check_at_exit=0" : "abort_on_error=1");
}

static WatchResult run_once(const Check *check, Run *run, WatchOptions watching) {
    WatchResult watched = { .verdict = { VERDICT_CANNOT_RUN, EXIT_CANNOT_RUN } };
    Error error;

    if (runner_of(run->target)->check(run, false, &error) < 0) {
        signs_complain(&watched.signs, error.message, true);
        return watched;
    }
    set_sanitizers(check, run);
    watching.budget = check->budget ?: run->setup.timeout;
    watching.signals = check->signals;
    watching.silent = true;
    return watch_run(run, watching);
}

/* The sandbox is taken on trust until a run fails to start. */
static WatchResult run_confined(const Check *check, Run *run, WatchOptions watching) {
    const WatchResult watched = run_once(check, run, watching);

    if (watched.verdict.kind != VERDICT_CANNOT_RUN || !run->unprobed)
        return watched;
    check->run->unprobed = run->unprobed = false;
    return run_once(check, run, watching);
}

static int give_up(const Check *check, const WatchResult *watched) {
    const char *name = check->run->target_name;

    if (watched->verdict.kind != VERDICT_INCONCLUSIVE)
        return cli_fail(EXIT_CANNOT_RUN, "%s did not get as far as the input: %s", name,
                        watched->signs.complaint);
    return cli_fail(EXIT_INCONCLUSIVE, "%s was starved of CPU, or ended from outside", name);
}

/* The failures of a target that fails without any input say nothing of the inputs. */
static int try_empty_input(Check *check) {
    CLEANUP(run_done) Run empty = { .output = -1 };
    Error error;

    if (copies_make_empty_run(check->run, &empty, &error) < 0)
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
    const WatchResult watched = run_confined(check, &empty, (WatchOptions){ 0 });
    const RunVerdict verdict = watched.verdict;
    if (verdict.kind == VERDICT_INCONCLUSIVE || verdict.kind == VERDICT_CANNOT_RUN)
        return give_up(check, &watched);

    /* A program with a main() of its own may refuse an input by its exit status. */
    const bool has_refused =
        !empty.engine->tells_start && verdict.kind == VERDICT_FAILED && verdict.status < EXIT_NOT_EXECUTABLE;
    check->works = verdict.kind == VERDICT_PASSED || has_refused;
    if (check->works)
        return GO_ON;
    if (verdict.kind == VERDICT_HUNG)
        return cli_fail(EXIT_CANNOT_RUN, "%s hangs even on an empty input", empty.target_name);
    return cli_fail(EXIT_CANNOT_RUN, "%s fails even on an empty input: %s", empty.target_name,
                    watched.signs.complaint);
}

static Kind kind_of_failure(const Check *check, RunVerdict verdict) {
    if (verdict.kind == VERDICT_HUNG ||
        (check->run->purpose == PURPOSE_SCREEN && verdict.status == SCREEN_TIMED_OUT))
        return KIND_TIMEOUT;
    return verdict.kind == VERDICT_OUT_OF_MEMORY ? KIND_OOM : check->kind;
}

/* The run has ended at the input next. That gets a second run if the memory may have gone to earlier inputs,
 * if someone may have killed the target, or if the program's own suppressions may cover the leak. */
static int blame(Check *check, const WatchResult *watched) {
    const Kind kind = kind_of_failure(check, watched->verdict);
    const bool is_doubtful =
        kind == KIND_OOM || watched->killed_with != 0 || (kind == KIND_LEAK && !check->symbolizes);

    check->symbolizes |= kind == KIND_LEAK;
    if (is_doubtful && check->doubted != check->next) {
        check->doubted = check->next;
        return GO_ON;
    }
    const int status = check->works ? GO_ON : try_empty_input(check);
    if (status != GO_ON)
        return status;
    give_verdict(check, kind_name(kind));
    check->has_failures = true;
    return GO_ON;
}

/* Runs what is left of the batch, up to its end or its first failure. */
static int run_batch(Check *check) {
    Run *run = check->run;

    strv_done(&run->inputs);
    for (size_t i = check->next; i < check->copied; i++)
        if (!check->skipped[i])
            strv_take(&run->inputs, copy_name(i));
    if (run->inputs.count == 0) {
        pass_up_to(check, check->copied);
        return GO_ON;
    }
    if (check->one_by_one)
        strv_done(&run->inputs);

    check->began = check->finished = false;
    check->successes = 0;
    const WatchResult watched =
        run_confined(check, run, (WatchOptions){ .begins_input = read_line, .context = check });
    const RunVerdictKind verdict = watched.verdict.kind;
    const bool was_blind = !check->began && !run->engine->tells_start && !check->one_by_one;
    if (!(check->began || was_blind) || verdict == VERDICT_CANNOT_RUN ||
        (verdict == VERDICT_INCONCLUSIVE && watched.killed_with == 0))
        return give_up(check, &watched);
    if (was_blind) {
        check->one_by_one = verdict != VERDICT_PASSED || check->successes != run->inputs.count;
        pass_up_to(check, check->one_by_one ? check->next : check->copied);
        return GO_ON;
    }
    if (verdict != VERDICT_PASSED && !check->finished)
        return blame(check, &watched);
    /* An input may have made the target exit with 0, so those that it has not come to are still due. */
    pass_up_to(check, check->next + 1);
    return GO_ON;
}

int check_run(Run *run, int64_t budget, int signals) {
    CLEANUP(check_done) Check check = { .run = run,
                                        .budget = budget,
                                        .signals = signals,
                                        .inputs = path_join(run->directory, RUN_INPUTS),
                                        .doubted = SIZE_MAX };
    Error error;

    const int r = read_paths(&check);
    if (r < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot read the list of inputs: %s", strerror(-r));
    run->purpose = run->engine->tells_start ? PURPOSE_REPLAY : PURPOSE_SCREEN;
    run->untraced = run->unprobed = true;

    /* A shell's loop would pass every input of a program that cannot be started. */
    int status = run->engine->tells_start || check.paths.count == 0 ? GO_ON : try_empty_input(&check);
    while (status == GO_ON && check.next < check.paths.count) {
        if (check.next == check.copied && copy_batch(&check, &error) < 0)
            return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
        status = run_batch(&check);
        (void) fflush(stdout);
    }
    if (status != GO_ON)
        return status;
    return check.has_failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
