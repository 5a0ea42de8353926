#include "pipeline.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/signals.h"
#include "budget/budget.h"
#include "host/textfile.h"
#include "process/spawn.h"
#include "process/status.h"
#include "process/tree.h"
#include "runner/runner.h"

#define RESPAWN_DELAY (200 * MSEC)

/* The system's directory is the units': it is sticky, so they could not replace a file of ours. */
static bool may_publish(const Config *config) {
    struct stat st;
    Error error;

    if (config->scope == SCOPE_SYSTEM &&
        (!config->textfile_given || stat(config->state, &st) < 0 || st.st_uid != geteuid()))
        return false;
    const int r = textfile_prepare(config, &error);
    if (r < 0)
        log_warning("%s", error.message);
    return r == 0;
}

static Strv *member_argv(Pipeline *pipeline, Member member, const char *program, const Call *call) {
    Strv *argv = &pipeline->argvs[member];
    strv_take(argv, process_sibling(program));
    cli_config_forward(&call->choice, argv);
    return argv;
}

int pipeline_open(Pipeline *pipeline, const Call *call, const char *instance, const Strv *command) {
    const bool publish = may_publish(&call->config);
    const char *flag = publish ? "--publish" : NULL;

    if (publish)
        strv_add_all(member_argv(pipeline, MEMBER_METRICS, "campaign-db", call), "metrics", "--follow");
    strv_add_all(member_argv(pipeline, MEMBER_BUDGET, "budgetd", call), flag);
    if (call->config.receiver_count > 0)
        (void) member_argv(pipeline, MEMBER_NOTIFY, "notifyd", call);
    if (budget_helpers(&call->config) > 0)
        (void) member_argv(pipeline, MEMBER_TRIAGE, "triaged", call);
    strv_add_all(member_argv(pipeline, MEMBER_RECORD, "fuzz-record", call), instance, flag);
    strv_add_all(member_argv(pipeline, MEMBER_LAUNCH, "fuzz-launch", call), "--existing", instance, "--");
    strv_extend(&pipeline->argvs[MEMBER_LAUNCH], command);

    /* If we run as a service, our children must not notify systemd in its name. */
    (void) unsetenv("NOTIFY_SOCKET");
    (void) setenv(RUN_AS_CALLER_VARIABLE, "1", true);
    (void) tree_adopt_orphans();
    return pipe2(pipeline->pipe, O_CLOEXEC) < 0 ? negative_errno() : 0;
}

static bool member_start(Pipeline *pipeline, Member member) {
    const Spawn spawn = {
        .argv = &pipeline->argvs[member],
        .fds = { member == MEMBER_RECORD ? pipeline->pipe[0] : SPAWN_NULL,
                 member == MEMBER_LAUNCH ? pipeline->pipe[1] : SPAWN_NULL },
        .orphan_signal = SIGTERM,
    };
    const pid_t pid = process_spawn(&spawn);
    if (pid < 0)
        pipeline->launch_status =
            cli_fail(EXIT_FAILURE, "cannot run %s: %s", spawn.argv->items[0], strerror(-pid));
    pipeline->pids[member] = MAX(pid, 0);
    return pid > 0;
}

/* Each attempt and each replay leaves us an orphan of bwrap's. Unless they are reaped, a long run uses up the
 * process ids. */
static void reap_orphans(const Pipeline *pipeline) {
    for (;;) {
        siginfo_t ended = { 0 };
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || ended.si_pid == 0)
            return;
        for (Member member = 0; member < MEMBER_COUNT; member++)
            if (pipeline->pids[member] == ended.si_pid)
                return;
        (void) process_wait(ended.si_pid);
    }
}

static int64_t restart_delay(int status) {
    if (status == EXIT_AGAIN)
        return 0;
    return status > EXIT_SIGNAL ? RESPAWN_DELAY : 2 * SECOND;
}

bool pipeline_restart_ended(Pipeline *pipeline) {
    reap_orphans(pipeline);
    for (Member member = 0; member < MEMBER_COUNT; member++) {
        const int status = pipeline->pids[member] > 0 ? process_poll(pipeline->pids[member]) : -EAGAIN;
        if (status != -EAGAIN) {
            pipeline->pids[member] = 0;
            pipeline->not_before[member] = time_monotonic() + restart_delay(status);
            /* What a killed launcher's engine has left behind is now our child. */
            if (member == MEMBER_LAUNCH && status > EXIT_SIGNAL)
                tree_kill_children(pipeline->pids, MEMBER_COUNT);
            else if ((member == MEMBER_LAUNCH && status != EXIT_AGAIN) ||
                     /* Without budgetd, the campaign would wait in the queue for ever. */
                     (member == MEMBER_BUDGET && status == EXIT_CONFIG)) {
                pipeline->launch_status = status;
                return false;
            }
        }
        const bool wanted = pipeline->pids[member] == 0 && pipeline->argvs[member].count > 0;
        if (wanted && time_monotonic() >= pipeline->not_before[member] && !member_start(pipeline, member))
            return false;
    }
    return true;
}

static void member_end(Pipeline *pipeline, Member member) {
    if (member == MEMBER_RECORD) {
        closep(&pipeline->pipe[0]);
        closep(&pipeline->pipe[1]);
    }
    if (pipeline->pids[member] <= 0)
        return;
    /* The reader ends by itself, at the end of the pipe. */
    if (member != MEMBER_RECORD)
        (void) kill(pipeline->pids[member], SIGTERM);
    (void) process_wait(pipeline->pids[member]);
    pipeline->pids[member] = 0;
}

bool pipeline_finish(Pipeline *pipeline, int signals, int64_t deadline) {
    member_end(pipeline, MEMBER_LAUNCH);
    member_end(pipeline, MEMBER_RECORD);

    for (Member member = MEMBER_TRIAGE; member >= MEMBER_NOTIFY; member--) {
        if (pipeline->argvs[member].count == 0)
            continue;
        member_end(pipeline, member);
        strv_add(&pipeline->argvs[member], "--once");
        const pid_t pid = member_start(pipeline, member) ? pipeline->pids[member] : 0;
        while (pipeline->pids[member] > 0 && time_monotonic() < deadline)
            if (process_poll(pid) != -EAGAIN)
                pipeline->pids[member] = 0;
            else if (signals_wait_stop(signals, time_poll_timeout(deadline)))
                deadline = 0;
        member_end(pipeline, member);
        deadline = deadline > 0 ? MAX(deadline, time_monotonic() + MINUTE) : 0;
    }
    return deadline > 0;
}

void pipeline_close(Pipeline *pipeline) {
    for (Member member = MEMBER_COUNT; member-- > 0;) {
        member_end(pipeline, member);
        strv_done(&pipeline->argvs[member]);
    }
    tree_kill_children(NULL, 0);
}
