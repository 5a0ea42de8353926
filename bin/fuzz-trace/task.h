/* Threads and processes, as /proc shows them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct Task {
    pid_t tid;
    pid_t pid; /* of its process */
    pid_t parent;
    char name[16];
    char state;  /* R if it runs or waits for a core, S if it sleeps, Z if it has ended, ... */
    int64_t cpu; /* microseconds */
} Task;

typedef struct Tasks {
    Task *items;
    size_t count;
} Tasks;

/* Returns 0, or -ESRCH if there is no such thread. */
int task_read(pid_t tid, Task *ret_task);

/* True of ancestor itself, too. */
bool task_descends_from(pid_t pid, pid_t ancestor);

/* The threads of one process; or those of all our descendants, parents before their children. */
Tasks tasks_of(pid_t pid);
Tasks tasks_below_us(void);
void tasks_done(Tasks *tasks);
