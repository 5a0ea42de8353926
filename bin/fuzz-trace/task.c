#include "task.h"

#include <stdio.h>

#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"

enum {
    /* Ends a walk even where a fork bomb outruns it. */
    TASKS_MAX = 4096,
};

static int read_file(pid_t tid, const char *name, Buffer *text) {
    AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/%s", tid, tid, name);
    return file_read(path, MIB, text);
}

/* The value of a key in /proc/PID/status, or "". It does not find the key of the first line. */
static const char *field(const Buffer *status, const char *key) {
    AUTO_FREE char *start = xasprintf("\n%s:\t", key);
    const char *found = strstr(buffer_text(status), start);
    return found ? found + strlen(start) : "";
}

int task_read(pid_t tid, ProcTask *ret_task) {
    CLEANUP(buffer_done) Buffer status = { 0 }, stat = { 0 };
    if (read_file(tid, "status", &status) < 0 || read_file(tid, "stat", &stat) < 0)
        return -ESRCH;
    /* The name may hold anything, even parentheses. */
    const char *name = strchr(buffer_text(&stat), '('), *rest = strrchr(buffer_text(&stat), ')');
    if (!name || !rest)
        return -ESRCH;

    *ret_task = (ProcTask){
        .tid = tid,
        .pid = (pid_t) strtol(field(&status, "Tgid"), NULL, 10),
        .parent = (pid_t) strtol(field(&status, "PPid"), NULL, 10),
        .state = field(&status, "State")[0],
    };
    (void) snprintf(ret_task->name, sizeof ret_task->name, "%.*s", (int) (rest - name - 1), name + 1);

    /* As proc(5) numbers them. */
    enum {
        FIELD_STATE = 3,
        FIELD_UTIME = 14,
        FIELD_STIME = 15,
    };
    for (int number = FIELD_STATE; number <= FIELD_STIME && (rest = strchr(rest + 1, ' ')); number++)
        if (number >= FIELD_UTIME)
            ret_task->cpu += strtoll(rest, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK));
    return 0;
}

bool task_descends_from(pid_t pid, pid_t ancestor) {
    ProcTask task;
    while (pid != ancestor && task_read(pid, &task) == 0)
        pid = task.parent;
    return pid == ancestor;
}

static void add_threads(ProcTasks *tasks, pid_t pid) {
    CLEANUP(strv_done) Strv names = { 0 };
    AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);
    ProcTask task;

    (void) directory_list(path, &names);
    STRV_FOREACH (name, &names) {
        if (tasks->count == TASKS_MAX || task_read((pid_t) strtol(name, NULL, 10), &task) < 0)
            continue;
        tasks->items = xreallocarray(tasks->items, tasks->count + 1, sizeof *tasks->items);
        tasks->items[tasks->count++] = task;
    }
}

static void add_children(ProcTasks *tasks, pid_t tid) {
    CLEANUP(buffer_done) Buffer list = { 0 };
    (void) read_file(tid, "children", &list);
    char *at = list.data;
    for (long pid; at && (pid = strtol(at, &at, 10)) > 0;)
        add_threads(tasks, (pid_t) pid);
}

ProcTasks tasks_of(pid_t pid) {
    ProcTasks tasks = { 0 };
    add_threads(&tasks, pid);
    return tasks;
}

ProcTasks tasks_below_us(void) {
    ProcTasks tasks = { 0 };
    add_children(&tasks, getpid());
    for (size_t i = 0; i < tasks.count; i++)
        add_children(&tasks, tasks.items[i].tid);
    return tasks;
}

void tasks_done(ProcTasks *tasks) {
    free(tasks->items);
    *tasks = (ProcTasks){ 0 };
}
