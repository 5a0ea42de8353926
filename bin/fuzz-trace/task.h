/* Threads and processes, as /proc shows them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct ProcTask {
    pid_t tid;
    pid_t pid; /* of its process */
    pid_t parent;
    char name[16];
    char state;  /* R if it runs or waits for a core, S if it sleeps, Z if it has ended, ... */
    int64_t cpu; /* microseconds */
} ProcTask;

typedef struct ProcTasks {
    ProcTask *items;
    size_t count;
} ProcTasks;

/* Returns 0, or -ESRCH if there is no such thread. */
int task_read(pid_t tid, ProcTask *ret_task);

/* True of ancestor itself, too. */
bool task_descends_from(pid_t pid, pid_t ancestor);

/* The threads of one process; or those of all our descendants, parents before their children. */
ProcTasks tasks_of(pid_t pid);
ProcTasks tasks_below_us(void);
void tasks_done(ProcTasks *tasks);
