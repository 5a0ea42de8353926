/* The kernel's settings. */
#include <inttypes.h>
#include <sys/inotify.h>
#include <sys/ptrace.h>

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "doctor.h"
#include "engine/engine.h"
#include "process/spawn.h"
#include "scratch-run.h"
#include "target/probe.h"
#include "target/runners.h"

enum {
    YAMA_ADMIN_ONLY = 2,
    YAMA_NEVER = 3,
    INSTANCES_SPARE = 8, /* for systemd, and the user's other programs */
    WATCHES_EACH = 16,
};

/* ABSENT if this kernel has no such setting. */
static int64_t read_setting(const char *name) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *path = xasprintf("/proc/sys/%s", name);
    int64_t value;

    if (file_read(path, KIB, &text) < 0 || !text.data ||
        parse_integer(input_trim(text.data), 0, INT64_MAX, &value) < 0)
        return ABSENT;
    return value;
}

static bool can_trace(void) {
    const pid_t pid = fork();
    if (pid == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0);
    return pid > 0 && process_wait(pid) == 0;
}

/* LeakSanitizer stops the threads of its own process by tracing them. */
static const Target *find_leak_checker(const TargetList *targets) {
    TARGETS_FOREACH (target, targets)
        if (target_program(target) && !target->problem && engine_of(target)->checks_leaks &&
            !strstr(env_get(&target->settings.env, "ASAN_OPTIONS") ?: "", "detect_leaks=0") &&
            probe_has_leak_sanitizer(target->command.items[0]))
            return target;
    return NULL;
}

/* Has fuzz-cov trace a process and reach into its memory, in the sandbox of the first target that has one. */
static void check_measuring(Doctor *doctor) {
    CLEANUP(scratch_run_done) Run run = { .output = -1 };
    CLEANUP(strv_done) Strv command = { 0 };
    const Target *measured = NULL;
    Error error;

    TARGETS_FOREACH (target, &doctor->targets)
        if (!measured && target_program(target) && !target->problem && target->settings.sandbox &&
            engine_of(target)->has_sancov)
            measured = target;
    if (measured && !scratch_run_open(doctor, measured, &run))
        return;
    strv_take(&command, process_sibling("fuzz-cov"));
    strv_add(&command, "--try-host");
    /* A sandbox that cannot be made is for its own check to report. */
    if (measured && scratch_run_confined(&run, &command, &error) > 0) {
        error_format(&error, 0, "coverage cannot be measured in the sandbox: %s", error.message);
        report_error(doctor, HEALTH_WARNING, error.message);
    } else
        report(doctor, HEALTH_OK, NULL, "LeakSanitizer and coverage may trace a target");
}

void check_ptrace(Doctor *doctor) {
    const int64_t scope = read_setting("kernel/yama/ptrace_scope");
    if (scope < YAMA_ADMIN_ONLY && can_trace()) {
        check_measuring(doctor);
        return;
    }

    const Target *affected = find_leak_checker(&doctor->targets);
    const bool by_yama = scope >= YAMA_ADMIN_ONLY;
    const char *apply = scope >= YAMA_NEVER ? "reboot" : "sysctl --system";
    AUTO_FREE char *cure =
        by_yama
            ? xasprintf("as root, run: echo kernel.yama.ptrace_scope=1 >/etc/sysctl.d/90-ptrace.conf && %s",
                        apply)
            : xstrdup("run outside any debugger, or give the container --cap-add=SYS_PTRACE");
    const char *cause = by_yama ? "kernel.yama.ptrace_scope forbids ptrace" : "ptrace is forbidden here";
    if (affected)
        report(doctor, HEALTH_FAILED, cure, "%s, so LeakSanitizer would end targets such as %s", cause,
               affected->name);
    else
        report(doctor, HEALTH_WARNING, cure, "%s, so neither LeakSanitizer nor coverage can work", cause);
}

static void report_limit(Doctor *doctor, const char *name, int64_t limit, int64_t needed) {
    AUTO_FREE char *cure = xasprintf("as root, run: echo fs.inotify.%s=%" PRId64
                                     " >>/etc/sysctl.d/90-inotify.conf && sysctl --system",
                                     name, MAX(MAX(limit, needed) * 2, 1024));
    report(doctor, HEALTH_WARNING, cure,
           "fs.inotify.%s is %" PRId64 ", which leaves too few for %zu targets, so crashes are noticed late",
           name, limit, doctor->targets.count);
}

void check_inotify(Doctor *doctor) {
    const int64_t count = (int64_t) doctor->targets.count;
    const int64_t instances = read_setting("fs/inotify/max_user_instances");
    const int64_t watches = read_setting("fs/inotify/max_user_watches");
    /* The user's other programs may have taken all, however high the limits are. */
    AUTO_CLOSE int fd = inotify_init1(IN_CLOEXEC);
    const bool watches_are_spent =
        fd >= 0 && inotify_add_watch(fd, "/", IN_DELETE_SELF) < 0 && errno == ENOSPC;

    if (fd < 0 || (instances != ABSENT && instances < count + INSTANCES_SPARE))
        report_limit(doctor, "max_user_instances", instances, count + INSTANCES_SPARE);
    if (watches_are_spent || (watches != ABSENT && watches < count * WATCHES_EACH))
        report_limit(doctor, "max_user_watches", watches, count * WATCHES_EACH);
    if (doctor->said.count == 0)
        report(doctor, HEALTH_OK, NULL, "the limits leave room for every target");
}
