#include "process/tree.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"

/* Bounds the walk, even if a fork bomb adds processes faster than we read them. */
enum {
    TREE_SIZE_MAX = 65536
};

typedef struct Tree {
    pid_t *pids;
    size_t count;
} Tree;

/* Like the flag of the kernel that they go with, these are of the whole process. */
static bool is_adopting;
static Tree bystanders;

static bool is_among(pid_t pid, const pid_t *pids, size_t count) {
    while (count > 0 && pids[count - 1] != pid)
        count--;
    return count > 0;
}

static void tree_done(Tree *tree) {
    free(tree->pids);
}

static void tree_add(Tree *tree, pid_t pid) {
    tree->pids = xreallocarray(tree->pids, tree->count + 1, sizeof *tree->pids);
    tree->pids[tree->count++] = pid;
}

static void add_children(Tree *tree, pid_t parent) {
    AUTO_FREE char *tasks = xasprintf("/proc/%d/task", parent);
    CLEANUP(closedirp) DIR *dir = opendir(tasks);

    for (const struct dirent *task; dir && (task = readdir(dir));) {
        CLEANUP(buffer_done) Buffer list = { 0 };
        AUTO_FREE char *path = xasprintf("%s/%s/children", tasks, task->d_name);
        if (task->d_name[0] == '.' || file_read(path, MIB, &list) < 0)
            continue;
        char *at = list.data;
        for (long pid; at && (pid = strtol(at, &at, 10)) > 0;)
            if (!is_among((pid_t) pid, bystanders.pids, bystanders.count))
                tree_add(tree, (pid_t) pid);
    }
}

/* Parents come before their children. */
static Tree tree_walk(pid_t root) {
    Tree tree = { 0 };
    tree_add(&tree, root);
    for (size_t i = 0; i < tree.count && tree.count < TREE_SIZE_MAX; i++)
        add_children(&tree, tree.pids[i]);
    return tree;
}

static int add_usage(pid_t pid, Usage *usage) {
    /* As proc(5) numbers the fields of stat. */
    enum {
        FIELD_STATE = 3,
        FIELD_UTIME = 14,
        FIELD_CSTIME = 17,
        FIELD_RSS = 24,
    };
    CLEANUP(buffer_done) Buffer stat = { 0 };
    AUTO_FREE char *path = xasprintf("/proc/%d/stat", pid);
    /* The name before the last parenthesis may hold anything. */
    char *rest = file_read(path, 4 * KIB, &stat) == 0 && stat.data ? strrchr(stat.data, ')') : NULL;
    if (!rest || rest[1] != ' ')
        return -ESRCH;

    rest += 2;
    for (int field = FIELD_STATE; rest && field <= FIELD_RSS; field++) {
        const int64_t value = strtoll(strsep(&rest, " "), NULL, 10);
        if (field >= FIELD_UTIME && field <= FIELD_CSTIME)
            usage->cpu += value * (SECOND / sysconf(_SC_CLK_TCK));
        else if (field == FIELD_RSS)
            usage->memory += value * sysconf(_SC_PAGESIZE);
    }
    return 0;
}

/* Parents go first, so a child that is waited for meanwhile is missed once, never counted twice. */
static void add_descendants(pid_t root, Usage *usage) {
    CLEANUP(tree_done) Tree tree = tree_walk(root);
    for (size_t i = 1; i < tree.count; i++)
        (void) add_usage(tree.pids[i], usage);
}

Usage tree_measure_below(pid_t root) {
    Usage usage = { 0 };
    add_descendants(root, &usage);
    return usage;
}

int tree_measure(pid_t root, Usage *ret_usage) {
    *ret_usage = (Usage){ 0 };
    const int r = add_usage(root, ret_usage);
    if (r == 0)
        add_descendants(root, ret_usage);
    return r;
}

void tree_signal_below(pid_t root, int signal_number) {
    CLEANUP(tree_done) Tree tree = tree_walk(root);
    for (size_t i = 1; i < tree.count; i++)
        (void) kill(tree.pids[i], signal_number);
}

int64_t tree_cpu_of(int who) {
    struct rusage usage = { 0 };
    (void) getrusage(who, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

int tree_adopt_orphans(void) {
    Tree children = { 0 };

    if (is_adopting)
        return 0;
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return negative_errno();
    add_children(&children, getpid());
    bystanders = children;
    is_adopting = true;
    return 0;
}

void tree_stop_adopting(void) {
    (void) prctl(PR_SET_CHILD_SUBREAPER, 0);
    tree_done(&bystanders);
    bystanders = (Tree){ 0 };
    is_adopting = false;
}

void tree_kill_children(const pid_t *spared, size_t count) {
    for (bool found = true; found;) {
        CLEANUP(tree_done) Tree children = { 0 };
        add_children(&children, getpid());
        found = false;
        for (size_t i = 0; i < children.count; i++) {
            if (is_among(children.pids[i], spared, count))
                continue;
            tree_signal_below(children.pids[i], SIGKILL);
            found |= kill(children.pids[i], SIGKILL) == 0 && waitpid(children.pids[i], NULL, 0) > 0;
        }
    }
}
