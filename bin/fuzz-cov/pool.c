#include "pool.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "cli/cli.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/cgroup.h"
#include "protocol.h"

#define TICK (100 * MSEC)
#define START_TIMEOUT (2 * MINUTE)

enum {
    TICKS_PER_SAVE = 10,
    TICKS_OF_A_SHORT_RUN = 10,
    /* libFuzzer looks at each argument before it runs the first, so a process gets no more than it needs. */
    ROOM_MIN = 64,
    ROOM_MAX = 4096,
};

typedef struct Worker {
    Tracee tracee;
    Input input; /* what it runs, or will once it has started */
    bool idle;
    bool overdue; /* it has been at its task for a tick */
    Fuzzwatch *watch;
} Worker;

static volatile sig_atomic_t ticked, stopped;

static void note_signal(int number) {
    *(number == SIGALRM ? &ticked : &stopped) = 1;
}

/* Each of these interrupts waitpid(), which costs an input less than poll() and a signalfd would. */
static void catch_signals(void) {
    static const int numbers[] = { SIGALRM, SIGINT, SIGTERM, SIGHUP };
    const struct timeval tick = { .tv_usec = TICK };

    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        if (signal(numbers[i], SIG_IGN) != SIG_IGN || numbers[i] != SIGHUP)
            (void) sigaction(numbers[i], &(struct sigaction){ .sa_handler = note_signal }, NULL);
    (void) signal(SIGCHLD, SIG_DFL);
    (void) setitimer(ITIMER_REAL, &(struct itimerval){ tick, tick }, NULL);
}

static size_t cores_allowed(void) {
    const int64_t millicores = cgroup_limits(CGROUP_ALL).millicores;
    cpu_set_t set;
    const int64_t cores = sched_getaffinity(0, sizeof set, &set) < 0 ? 1 : CPU_COUNT(&set);
    return (size_t) (millicores == ABSENT ? cores : MIN(cores, (millicores + 999) / 1000));
}

void input_done(Input *input) {
    free(input->name);
    buffer_done(&input->data);
    *input = (Input){ 0 };
}

static void set_task(Worker *worker, bool idle) {
    worker->idle = idle;
    worker->overdue = false;
    worker->watch = fuzzwatch_free(worker->watch);
}

static void end_process(Worker *worker) {
    set_task(worker, false);
    tracee_end(&worker->tracee);
}

static int start_process(const Pool *pool, Worker *worker, Error *error) {
    const int64_t inputs_each = pool->expected / (int64_t) pool->size + ROOM_MIN;
    end_process(worker);
    return tracee_start(&worker->tracee, pool->harness,
                        pool->options->isolate ? 1 : (unsigned) MIN(inputs_each, ROOM_MAX), error);
}

static int feed(const Pool *pool, Worker *worker, Error *error) {
    const size_t size = MIN(worker->input.data.size, (size_t) pool->options->max_len ?: SIZE_MAX);

    set_task(worker, false);
    return tracee_feed(&worker->tracee, worker->input.data.data, size, error);
}

static int record(Pool *pool, Worker *worker, const Tables *tables, Error *error) {
    const JournalEntry entry = { worker->input.sha256, tables ? 0 : pool->options->budget,
                                 worker->input.name };
    const int r = store_add(pool->store, &entry, tables, error);
    input_done(&worker->input);
    return r;
}

static int check_build(Pool *pool, const Tracee *tracee, Error *error) {
    const char *binary = pool->harness->command.items[0];
    if (pool->begun)
        return store_matches(pool->store, &tracee->tables)
                   ? 0
                   : error_set(error, -ESTALE, "%s has changed while it was measured; measure again", binary);

    pool->begun = true;
    const int r = store_begin(pool->store, &tracee->tables, tracee_unseen_counters(tracee), error);
    if (r > 0)
        log_info("%s held the coverage of another build; starting afresh", pool->options->output);
    return MIN(r, 0);
}

static int on_waiting(Pool *pool, Worker *worker, Error *error) {
    const Tracee *tracee = &worker->tracee;

    set_task(worker, true);
    if (tracee->fed == 0) {
        const int r = tracee->tables.count > 0 ? check_build(pool, tracee, error) : -ENODATA;
        return r == 0 && worker->input.name ? feed(pool, worker, error) : r;
    }
    /* A thread may end AFL++'s child between two inputs, and then the fork server waits in its place. */
    if (!worker->input.name)
        return 0;
    pool->measured++;
    const int r = record(pool, worker, &tracee->tables, error);
    /* The next input would find the library loaded, and so cover other edges than it does alone. */
    if (tracee->room == 0 || (pool->store->per_input && tracee->tables.count > tracee->tables_at_start))
        end_process(worker);
    return r;
}

/* With tables NULL, nothing is recorded unless the input has hung. */
static int on_failure(Pool *pool, Worker *worker, const char *what, const Tables *tables, bool hung,
                      Error *error) {
    int r = 0;
    if (!worker->tracee.ready)
        return error_set(error, -ECHILD,
                         "%s did not get as far as an input: %s; it must be %s that runs here",
                         pool->harness->command.items[0], what, pool->harness->protocol->binary);
    /* An earlier input of this process may be the cause, so the input is run again in a new one. */
    if (worker->tracee.reused && worker->input.name)
        return start_process(pool, worker, error);

    if (worker->input.name) {
        log_warning("%s: %s", worker->input.name, what);
        pool->failed++;
        r = tables || hung ? record(pool, worker, tables, error) : 0;
    }
    input_done(&worker->input);
    end_process(worker);
    return r;
}

static int on_status(Pool *pool, Worker *worker, pid_t pid, int status, Error *error) {
    Tracee *tracee = &worker->tracee;
    const int event = tracee_handle(tracee, pid, status, &pool->images, error);
    pool->strays |= tracee->strays;
    if (event < 0 || event == TRACEE_BUSY)
        return MIN(event, 0);
    if (event == TRACEE_WAITING)
        return on_waiting(pool, worker, error);

    AUTO_FREE char *words = tracee_describe_end(tracee);
    const bool killed = WIFSIGNALED(tracee->status) && WTERMSIG(tracee->status) == SIGKILL;
    return on_failure(pool, worker, words, event == TRACEE_ENDING && !killed ? &tracee->tables : NULL, false,
                      error);
}

static int check_overdue(Pool *pool, Worker *worker, Error *error) {
    const int64_t timeout = MAX(pool->options->budget, worker->tracee.ready ? 0 : START_TIMEOUT);

    if (worker->overdue && !worker->watch)
        (void) fuzzwatch_new(worker->tracee.pid, timeout, 0, &worker->watch);
    worker->overdue = true;
    const int verdict = worker->watch ? fuzzwatch_check(worker->watch) : FUZZWATCH_CONTINUE;
    if (verdict <= FUZZWATCH_CONTINUE)
        return 0;
    AUTO_FREE char *what = xasprintf(verdict == FUZZWATCH_HUNG ? "it hung for %s; see --budget"
                                                               : "it hung for %s, or the machine is too busy",
                                     format_span(timeout).text);
    return on_failure(pool, worker, what, NULL, verdict == FUZZWATCH_HUNG, error);
}

static int on_tick(Pool *pool, Error *error) {
    ticked = 0;
    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++) {
        const int r = worker->tracee.pid > 0 && !worker->idle ? check_overdue(pool, worker, error) : 0;
        if (r < 0)
            return r;
    }
    if (++pool->ticks >= TICKS_OF_A_SHORT_RUN && cli_is_terminal(STDERR_FILENO)) {
        AUTO_FREE char *text = xasprintf("%" PRId64 " inputs measured, %" PRId64 " known, %" PRId64
                                         " failed, %" PRId64 " to come",
                                         pool->measured, pool->known, pool->failed, pool->expected);
        cli_progress(text);
    }
    return pool->ticks % TICKS_PER_SAVE == 0 ? store_save(pool->store, error) : 0;
}

static int on_event(Pool *pool, pid_t pid, int status, Error *error) {
    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++)
        if (tracee_owns(&worker->tracee, pid))
            return on_status(pool, worker, pid, status, error);

    /* It is a thread or a child of one of them, and may be loading a library. */
    for (size_t i = 0; i < pool->size; i++)
        pool->workers[i].tracee.stale = true;
    tracee_continue(pid, status);
    return 0;
}

/* A stopped process is handled before the tick, or our own delay could be taken for its hang. */
static int take_event(Pool *pool, bool wait, Error *error) {
    int status;
    if (stopped)
        return error_set(error, -EINTR, "interrupted; the same command goes on from here");

    const pid_t pid = waitpid(-1, &status, __WALL | (wait && !ticked ? 0 : WNOHANG));
    if (pid < 0 && errno != EINTR && wait)
        return error_set(error, negative_errno(), "cannot wait for the fuzzer: %m");
    const int r = pid > 0 ? on_event(pool, pid, status, error) : 0;
    return r == 0 && ticked ? on_tick(pool, error) : r;
}

static int await_event(Pool *pool, Error *error) {
    return take_event(pool, true, error);
}

int pool_open(Pool *pool, Error *error) {
    pool->size = (size_t) pool->options->jobs ?: cores_allowed();
    pool->workers = xcalloc(pool->size, sizeof *pool->workers);
    catch_signals();

    /* Where there are results already, there may be nothing to run. */
    const size_t first =
        pool->store->results.count > 0 ? 1 : MIN(pool->size, (size_t) pool->expected / ROOM_MIN + 1);
    int r = 0;
    for (size_t i = 0; r == 0 && i < first; i++)
        r = start_process(pool, &pool->workers[i], error);
    while (r == 0 && !pool->begun)
        r = await_event(pool, error);
    return r;
}

/* A worker that is waiting for an input, or else one that has no process. Starting a process takes as long as
 * thousands of quick inputs, so a short run starts none while the running ones can take all that is left. */
static Worker *find_free(const Pool *pool) {
    Worker *unused = NULL;
    int64_t room = 0;

    for (Worker *worker = pool->workers; worker < pool->workers + pool->size; worker++)
        if (worker->idle)
            return worker;
        else if (worker->tracee.pid == 0)
            unused = worker;
        else
            room += worker->tracee.room - (worker->input.name && worker->tracee.fed == 0);
    return room <= pool->expected || pool->ticks >= TICKS_OF_A_SHORT_RUN ? unused : NULL;
}

int pool_submit(Pool *pool, Input *input, Error *error) {
    Worker *worker = NULL;

    pool->expected = MAX(pool->expected - 1, 0);
    (void) SHA256Data((const uint8_t *) buffer_text(&input->data), input->data.size, input->sha256);
    if (!store_claim(pool->store, input->sha256, pool->options->budget)) {
        pool->known++;
        return take_event(pool, false, error);
    }
    while (!(worker = find_free(pool))) {
        const int r = await_event(pool, error);
        if (r < 0)
            return r;
    }
    worker->input = *input;
    *input = (Input){ 0 };
    return worker->idle ? feed(pool, worker, error) : start_process(pool, worker, error);
}

int pool_drain(Pool *pool, Error *error) {
    int r = 0;
    for (size_t i = 0; i < pool->size; i++)
        while (r == 0 && pool->workers[i].input.name)
            r = await_event(pool, error);
    return r;
}

void pool_done(Pool *pool) {
    (void) setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    (void) signal(SIGINT, SIG_DFL);
    (void) signal(SIGTERM, SIG_DFL);
    for (size_t i = 0; i < pool->size; i++) {
        end_process(&pool->workers[i]);
        input_done(&pool->workers[i].input);
    }
    free(pool->workers);
    image_cache_done(&pool->images);
}
