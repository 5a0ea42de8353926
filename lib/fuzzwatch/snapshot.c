#include "fuzzwatch/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzzwatch/procfs.h"

/* Ends the walk even where a fork bomb outruns it. */
enum {
    WALK_MAX = 32768
};

typedef struct Walk {
    TreeSnapshot *snapshot;
    ProcText text;
    pid_t *queue;
    size_t count;
    size_t capacity;
} Walk;

typedef struct Process {
    bool exited;
    int64_t cpu;
    int64_t children_cpu;
    int64_t start_time;
} Process;

/* Returns the array with room for one more item, or NULL with the array intact. */
static void *make_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    const size_t wanted = 2 * count + 8;
    void *grown = realloc(items, wanted * item_size);
    if (grown)
        *capacity = wanted;
    return grown;
}

static int enqueue(Walk *walk, pid_t pid) {
    pid_t *queue = make_room(walk->queue, walk->count, &walk->capacity, sizeof *queue);
    if (!queue)
        return -ENOMEM;
    walk->queue = queue;
    queue[walk->count++] = pid;
    return 0;
}

static int enqueue_children(Walk *walk, pid_t pid, pid_t id) {
    int r = fuzzwatch_proc_read(&walk->text, "/proc/%d/task/%d/children", pid, id);
    if (r <= 0)
        return r;
    char *at = walk->text.data;
    for (long child; r >= 0 && walk->count < WALK_MAX && (child = strtol(at, &at, 10)) > 0;)
        r = enqueue(walk, (pid_t) child);
    return r;
}

/* Returns as fuzzwatch_proc_read() does. */
static int read_process(ProcText *text, pid_t pid, Process *ret_process) {
    /* As proc(5) numbers the fields of stat. */
    enum {
        STATE = 3,
        UTIME = 14,
        STIME,
        CUTIME,
        CSTIME,
        THREADS = 20,
        STARTTIME = 22,
    };
    const int r = fuzzwatch_proc_read(text, "/proc/%d/stat", pid);
    if (r <= 0)
        return r;
    /* The name before the last parenthesis may hold anything. */
    char *rest = strrchr(text->data, ')');
    if (!rest || rest[1] != ' ')
        return 0;

    rest += 2;
    const bool dead = *rest == 'Z' || *rest == 'X';
    const int64_t tick = 1000000 / sysconf(_SC_CLK_TCK);
    int64_t fields[STARTTIME + 1] = { 0 };
    for (int i = STATE; rest && i <= STARTTIME; i++)
        fields[i] = strtoll(strsep(&rest, " "), NULL, 10);
    *ret_process = (Process){
        /* The first thread may end before the others. */
        .exited = dead && fields[THREADS] <= 1,
        .cpu = (fields[UTIME] + fields[STIME]) * tick,
        .children_cpu = (fields[CUTIME] + fields[CSTIME]) * tick,
        .start_time = fields[STARTTIME],
    };
    return 1;
}

static const char *status_field(const char *status, const char *key) {
    const char *at = strstr(status, key);
    return at ? at + strlen(key) : "";
}

static ThreadState state_from_letter(char letter) {
    if (letter == 'R')
        return THREAD_RUNNABLE;
    return letter == 'T' || letter == 't' ? THREAD_STOPPED : THREAD_ASLEEP;
}

static int add_thread(Walk *walk, pid_t pid, pid_t id, bool frozen) {
    TreeSnapshot *snapshot = walk->snapshot;
    int r = fuzzwatch_proc_read(&walk->text, "/proc/%d/task/%d/status", pid, id);
    if (r <= 0)
        return r;
    ThreadSample thread = {
        .id = id,
        .state = frozen ? THREAD_STOPPED : state_from_letter(*status_field(walk->text.data, "\nState:\t")),
        .sleeps = strtoll(status_field(walk->text.data, "\nvoluntary_ctxt_switches:"), NULL, 10),
    };

    r = fuzzwatch_proc_read(&walk->text, "/proc/%d/task/%d/schedstat", pid, id);
    if (r < 0)
        return r;
    if (r > 0) {
        char *at = walk->text.data;
        thread.ran = strtoll(at, &at, 10) / 1000;
        thread.waited = strtoll(at, &at, 10) / 1000;
    } else
        snapshot->coarse_only = true;

    ThreadSample *threads = make_room(snapshot->threads, snapshot->count, &snapshot->capacity, sizeof thread);
    if (!threads)
        return -ENOMEM;
    snapshot->threads = threads;
    threads[snapshot->count++] = thread;
    return 0;
}

/* Queues the children of pid and, if it counts, adds its threads. */
static int visit_threads(Walk *walk, pid_t pid, bool counts) {
    const int frozen = counts ? fuzzwatch_proc_is_frozen(&walk->text, pid) : 0;
    if (frozen < 0)
        return frozen;

    char path[32];
    (void) snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *dir = opendir(path);
    if (!dir)
        return fuzzwatch_proc_is_absent(errno) ? 0 : -errno;

    int r = 0;
    for (const struct dirent *entry; r >= 0 && walk->snapshot->count < WALK_MAX && (entry = readdir(dir));) {
        const pid_t id = (pid_t) strtol(entry->d_name, NULL, 10);
        if (id <= 0)
            continue;
        r = enqueue_children(walk, pid, id);
        if (r >= 0 && counts)
            r = add_thread(walk, pid, id, frozen);
    }
    (void) closedir(dir);
    return r;
}

static int walk_tree(Walk *walk, pid_t root, bool with_root) {
    int r = enqueue(walk, root);
    for (size_t i = 0; r >= 0 && i < walk->count; i++) {
        const bool is_root = i == 0, counts = !is_root || with_root;
        Process process = { .exited = true };
        r = read_process(&walk->text, walk->queue[i], &process);
        if (r < 0)
            return r;
        if (is_root && process.exited)
            return -ESRCH;
        if (is_root)
            walk->snapshot->root_start_time = process.start_time;
        walk->snapshot->cpu += process.children_cpu + (counts ? process.cpu : 0);
        if (!process.exited)
            r = visit_threads(walk, walk->queue[i], counts);
    }
    return r < 0 ? r : 0;
}

static int compare_ids(const void *a, const void *b) {
    return ((const ThreadSample *) a)->id - ((const ThreadSample *) b)->id;
}

int fuzzwatch_snapshot_take(TreeSnapshot *snapshot, pid_t root, bool with_root) {
    *snapshot = (TreeSnapshot){ .threads = snapshot->threads, .capacity = snapshot->capacity };
    Walk walk = { .snapshot = snapshot };
    const int r = walk_tree(&walk, root, with_root);
    free(walk.queue);
    free(walk.text.data);
    if (snapshot->count > 0)
        qsort(snapshot->threads, snapshot->count, sizeof *snapshot->threads, compare_ids);
    return r;
}

const ThreadSample *fuzzwatch_snapshot_find(const TreeSnapshot *snapshot, pid_t id) {
    const ThreadSample key = { .id = id };
    return snapshot->count > 0 ? bsearch(&key, snapshot->threads, snapshot->count, sizeof key, compare_ids)
                               : NULL;
}
