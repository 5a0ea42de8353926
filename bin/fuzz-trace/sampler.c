/* Samples at intervals would nearly always find a loop inside its slowest callee, and would blame the callee.
 * So we also take a sample at each moment that could show a return. For that we set breakpoints on the return
 * addresses of the frames, and on the lines of their functions, which is where an exception lands and where
 * an inlined call ends. */
#include "sampler.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "breakpoints.h"
#include "candidates.h"
#include "task.h"

#define INTERVAL (50 * MSEC)
#define DETACH_TIMEOUT (5 * SECOND)

enum {
    /* Stacks are compared from their outermost frame, so even a deep one is read to its end. */
    FRAMES_MAX = 256 * 1024,
    /* Of the innermost frames that have not returned, this many get breakpoints. */
    WATCHED_FRAMES_MAX = 256,
    /* The most single steps in one interval. After that, a thread runs at full speed. */
    STEPS_MAX = 100,
};

typedef struct Thread {
    pid_t tid;
    int64_t cpu;
    bool sample_due;
    Candidate *candidate; /* on whose stack it was last seen, or NULL */
} Thread;

typedef struct Sampler {
    pid_t pid;
    Unwinder *unwinder;
    Breakpoints breakpoints;
    Candidates candidates;
    Thread *threads;
    size_t thread_count;
    int steps_left;
    /* LeakSanitizer traces the process itself, and reports a failure if it cannot. So we detach from a
     * process that reaches one of these functions: it was slow, and is ending. */
    Addresses leak_checks;
    bool detaching;
    pid_t held; /* the thread that reached it, which waits until we have detached from the others */
} Sampler;

static void sampler_done(Sampler *sampler) {
    candidates_done(&sampler->candidates);
    breakpoints_done(&sampler->breakpoints);
    addresses_done(&sampler->leak_checks);
    unwinder_free(sampler->unwinder);
    free(sampler->threads);
}

static Thread *find_thread(const Sampler *sampler, pid_t tid) {
    for (size_t i = 0; i < sampler->thread_count; i++)
        if (sampler->threads[i].tid == tid)
            return &sampler->threads[i];
    return NULL;
}

static Thread *add_thread(Sampler *sampler, const ProcTask *task) {
    sampler->threads = xreallocarray(sampler->threads, sampler->thread_count + 1, sizeof *sampler->threads);
    sampler->threads[sampler->thread_count] =
        (Thread){ .tid = task->tid, .cpu = task->cpu, .sample_due = true };
    return &sampler->threads[sampler->thread_count++];
}

static void remove_thread(Sampler *sampler, pid_t tid) {
    Thread *thread = find_thread(sampler, tid);
    if (thread)
        *thread = sampler->threads[--sampler->thread_count];
}

/* A thread that we did not trace would die at a breakpoint, and so would a forked copy. */
static int seize_threads(Sampler *sampler) {
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    int r = -ESRCH;

    for (size_t before = SIZE_MAX; sampler->thread_count != before;) {
        CLEANUP(tasks_done) ProcTasks tasks = tasks_of(sampler->pid);
        before = sampler->thread_count;
        for (size_t i = 0; i < tasks.count; i++) {
            const ProcTask *task = &tasks.items[i];
            if (task->state == 'Z' || find_thread(sampler, task->tid))
                continue;
            if (ptrace(PTRACE_SEIZE, task->tid, NULL, options) == 0)
                (void) add_thread(sampler, task);
            else
                r = negative_errno();
        }
    }
    return sampler->thread_count > 0 ? 0 : r;
}

static void interrupt_all(const Sampler *sampler) {
    for (size_t i = 0; i < sampler->thread_count; i++)
        (void) ptrace(PTRACE_INTERRUPT, sampler->threads[i].tid, NULL, NULL);
}

static void plant_each(Sampler *sampler, pid_t tid, const Addresses *addresses) {
    for (size_t i = 0; i < addresses->count; i++)
        breakpoints_plant(&sampler->breakpoints, tid, addresses->items[i]);
}

static size_t first_watched(const Backtrace *stack) {
    return stack->count > WATCHED_FRAMES_MAX ? stack->count - WATCHED_FRAMES_MAX : 0;
}

static void plant_lines(Sampler *sampler, pid_t tid, const Backtrace *stack) {
    for (size_t i = stack->count; i-- > first_watched(stack);) {
        CLEANUP(addresses_done) Addresses lines = { 0 };
        unwinder_list_lines(sampler->unwinder, stack->frames[i].location, &lines);
        plant_each(sampler, tid, &lines);
    }
}

/* Where the callee of frame i returns to; or 0 if that is a guess, since a trap in the middle of an
 * instruction would break the program. */
static uint64_t return_address(const Backtrace *stack, size_t i) {
    const StackFrame *frame = &stack->frames[i];
    const bool known = i + 1 < stack->count && frame->calling && frame->location->unwindable &&
                       frame[1].location->unwindable;
    return known ? frame->location->address + 1 : 0;
}

static bool returns_to(const Backtrace *stack, uint64_t address) {
    for (size_t i = first_watched(stack); i < stack->count; i++)
        if (return_address(stack, i) == address)
            return true;
    return false;
}

static void plant_returns(Sampler *sampler, pid_t tid, const Backtrace *stack) {
    for (size_t i = first_watched(stack); i < stack->count; i++)
        if (return_address(stack, i) != 0)
            breakpoints_plant(&sampler->breakpoints, tid, return_address(stack, i));
}

static Candidate *take_sample(Sampler *sampler, Thread *thread, bool at_breakpoint) {
    CLEANUP(backtrace_done) Backtrace sample =
        unwinder_read_stack(sampler->unwinder, thread->tid, FRAMES_MAX);
    Candidate *candidate = candidates_add_sample(&sampler->candidates, &sample, at_breakpoint);
    if (candidate) {
        candidate->main |= thread->tid == sampler->pid;
        thread->candidate = candidate;
    }
    return candidate && !candidate->background ? candidate : NULL;
}

static void sample_when_due(Sampler *sampler, Thread *thread) {
    if (!thread->sample_due || breakpoints_hit_is_pending(&sampler->breakpoints, thread->tid))
        return;
    thread->sample_due = false;
    plant_each(sampler, thread->tid, &sampler->leak_checks);
    const Candidate *candidate = take_sample(sampler, thread, false);
    if (!candidate)
        return;
    plant_returns(sampler, thread->tid, &candidate->common.stack);
    plant_lines(sampler, thread->tid, &candidate->common.stack);
}

/* In a recursion, a deeper call may take the breakpoint that was meant for an outer one. Then we return
 * true, and the thread is to take one step, after which the breakpoint can be put back. */
static bool sample_at_breakpoint(Sampler *sampler, Thread *thread, uint64_t address) {
    const Candidate *candidate = take_sample(sampler, thread, true);
    return candidate && returns_to(&candidate->common.stack, address) && sampler->steps_left-- > 0;
}

static bool is_leak_check(const Sampler *sampler, uint64_t address) {
    for (size_t i = 0; i < sampler->leak_checks.count; i++)
        if (sampler->leak_checks.items[i] == address)
            return true;
    return false;
}

static void detach(Sampler *sampler, pid_t tid, long signal_number) {
    if (breakpoints_hit_is_pending(&sampler->breakpoints, tid)) {
        (void) ptrace(PTRACE_CONT, tid, NULL, signal_number);
        return;
    }
    (void) ptrace(PTRACE_DETACH, tid, NULL, signal_number);
    remove_thread(sampler, tid);
}

/* NULL for a thread of another process, which was forked from ours. */
static Thread *thread_of_stop(Sampler *sampler, pid_t tid) {
    Thread *thread = find_thread(sampler, tid);
    ProcTask task;
    if (!thread && task_read(tid, &task) == 0 && task.pid == sampler->pid)
        return add_thread(sampler, &task);
    return thread;
}

static void take_stop(Sampler *sampler, pid_t tid, int status) {
    const int event = status >> 16;
    const bool trapped = event == 0 && WSTOPSIG(status) == SIGTRAP;
    const long signal_number = event == 0 && !trapped ? WSTOPSIG(status) : 0;
    const uint64_t hit = trapped ? breakpoints_take_hit(&sampler->breakpoints, tid) : 0;
    Thread *thread = thread_of_stop(sampler, tid);
    enum __ptrace_request resume = PTRACE_CONT;

    if (thread && sampler->detaching && event != PTRACE_EVENT_EXEC)
        breakpoints_lift_all(&sampler->breakpoints, tid);
    if (event == PTRACE_EVENT_EXEC || (thread && sampler->detaching)) {
        detach(sampler, tid, signal_number);
        return;
    }
    if (hit != 0 && is_leak_check(sampler, hit)) {
        breakpoints_lift_all(&sampler->breakpoints, tid);
        if (thread) {
            sampler->detaching = true;
            sampler->held = tid;
            remove_thread(sampler, tid);
            interrupt_all(sampler);
        } else {
            detach(sampler, tid, 0);
        }
        return;
    }

    if (thread && hit != 0) {
        if (sample_at_breakpoint(sampler, thread, hit))
            resume = PTRACE_SINGLESTEP;
    } else if (thread && trapped && thread->candidate) {
        plant_returns(sampler, tid, &thread->candidate->common.stack);
    } else if (thread) {
        sample_when_due(sampler, thread);
    }
    (void) ptrace(resume, tid, NULL, signal_number);
}

/* A thread that sleeps is left alone, since some system calls fail when they are interrupted. */
static void begin_interval(Sampler *sampler, int64_t elapsed) {
    sampler->steps_left = STEPS_MAX;
    for (size_t i = 0; i < sampler->thread_count; i++) {
        Thread *thread = &sampler->threads[i];
        ProcTask task;
        if (task_read(thread->tid, &task) < 0)
            continue;
        const bool asleep = task.state != 'R' && task.state != 't';
        if (thread->candidate)
            candidate_add_time(thread->candidate, task.cpu - thread->cpu, asleep ? elapsed : 0);
        thread->sample_due |= !asleep || task.cpu > thread->cpu;
        thread->cpu = task.cpu;
        if (thread->sample_due)
            (void) ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
    }
}

/* Serves the threads that stop, until the monotonic deadline. */
static void serve(Sampler *sampler, TracedCommand *command, int64_t deadline) {
    while (!command->ended && time_monotonic() < deadline) {
        pid_t tid;
        int status;
        if (!traced_next_change(command, &tid, &status))
            traced_wait(command, time_poll_timeout(deadline));
        else if (WIFSTOPPED(status))
            take_stop(sampler, tid, status);
        else
            remove_thread(sampler, tid);

        if (sampler->held != 0 && sampler->thread_count == 0) {
            (void) ptrace(PTRACE_DETACH, sampler->held, NULL, NULL);
            sampler->held = 0;
        }
    }
}

static bool is_over(const Sampler *sampler, const TracedCommand *command) {
    ProcTask task;
    return command->ended ||
           (sampler->thread_count == 0 && (task_read(sampler->pid, &task) < 0 || task.state == 'Z'));
}

/* A process that we still traced would stop at the SIGTERM that comes next, and never take it. */
static void detach_all(Sampler *sampler, TracedCommand *command) {
    const int64_t deadline = time_monotonic() + DETACH_TIMEOUT;
    sampler->detaching = true;
    interrupt_all(sampler);
    while (sampler->thread_count > 0 && !command->ended && time_monotonic() < deadline)
        serve(sampler, command, time_monotonic() + INTERVAL);
}

int sampler_run(TracedCommand *command, pid_t pid, int64_t deadline, Buffer *out, Error *error) {
    CLEANUP(sampler_done) Sampler sampler = { .pid = pid, .steps_left = STEPS_MAX };
    const Candidate *chosen = NULL;

    const int r = seize_threads(&sampler);
    if (r < 0)
        return error_set(error, r, "cannot trace process %d: %m", pid);
    sampler.unwinder = unwinder_new(sampler.threads[0].tid);
    if (!sampler.unwinder)
        return error_set(error, -EIO, "cannot read the modules of process %d", pid);
    unwinder_list_functions(sampler.unwinder, "exit", &sampler.leak_checks);
    unwinder_list_functions(sampler.unwinder, "__lsan_do_recoverable_leak_check", &sampler.leak_checks);
    interrupt_all(&sampler);

    while (time_monotonic() < deadline && !command->told_to_end &&
           !(chosen && candidate_is_settled(chosen))) {
        const int64_t start = time_monotonic();
        serve(&sampler, command, start + INTERVAL);
        if (is_over(&sampler, command))
            return error_set(error, -ESRCH, "process %d has ended", pid);
        /* If we ourselves got no CPU, a stopped thread was waiting for us. That time is no evidence of a
         * hang, so it is capped. */
        begin_interval(&sampler, MIN(time_monotonic() - start, 2 * INTERVAL));
        chosen = sampler.detaching ? NULL : candidates_choose(&sampler.candidates);
    }

    detach_all(&sampler, command);
    if (chosen && !chosen->background)
        common_stack_print(&chosen->common, out);
    return out->size > 0 ? 0 : error_set(error, -ENODATA, "process %d runs no code of its own", pid);
}
