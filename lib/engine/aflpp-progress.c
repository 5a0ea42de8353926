/* AFL++ prints no totals. Each worker writes its own to fuzzer_stats once a minute and, after its
 * first minute, to plot_data every five seconds. They count on from earlier attempts. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "engine/aflpp.h"

enum {
    END_SIZE = 4096
};

typedef struct Figures {
    int64_t written; /* the file's time */
    int64_t executions, edges, inputs, last_find;
} Figures;

typedef struct WorkerProgress {
    int64_t executions_before;
    int64_t stats_written, plot_written;
    Figures latest; /* of this attempt */
} WorkerProgress;

/* The start and the end of a file that the target could have written too. */
typedef struct FileEnds {
    int64_t written;
    char head[END_SIZE], tail[END_SIZE];
} FileEnds;

static FileEnds read_ends(int worker_fd, const char *name) {
    AUTO_CLOSE int fd = file_open_regular(worker_fd, name);
    FileEnds ends = { 0 };
    struct stat st;

    if (fd >= 0 && fstat(fd, &st) == 0 && pread(fd, ends.head, END_SIZE - 1, 0) > 0 &&
        pread(fd, ends.tail, END_SIZE - 1, MAX(st.st_size - (END_SIZE - 1), 0)) > 0)
        ends.written = st.st_ctim.tv_sec * SECOND + st.st_ctim.tv_nsec / 1000;
    return ends;
}

/* ABSENT too for a number that is still being written. */
static int64_t number_at(const char *text) {
    const char *digits = text + strspn(text, " ");
    const size_t size = strspn(digits, "0123456789");
    return size > 0 && size < 16 && digits[size] != '\0' ? strtoll(digits, NULL, 10) : ABSENT;
}

static int64_t stats_value(const FileEnds *stats, const char *key) {
    AUTO_FREE char *start = xasprintf("\n%s ", key);
    const char *line = strstr(stats->head, start), *colon = line ? strchr(line, ':') : NULL;
    return colon ? number_at(colon + 1) : ABSENT;
}

/* The value of that column in the last whole row. */
static int64_t plot_value(const FileEnds *plot, const char *key) {
    const char *column = strstr(plot->head, key), *end = strrchr(plot->tail, '\n');
    const char *cell = end ? memrchr(plot->tail, '\n', (size_t) (end - plot->tail)) : NULL;
    if (!column)
        return ABSENT;
    for (const char *at = plot->head; cell && at < column; at++)
        if (*at == ',')
            cell = memchr(cell + 1, ',', (size_t) (end - cell - 1));
    return cell ? number_at(cell + 1) : ABSENT;
}

static bool take_figures(WorkerProgress *worker, Figures figures) {
    if (figures.executions < 0 || figures.edges < 0 || figures.inputs < 0)
        return false;
    /* The worker counts from zero again, as it does after a power failure. */
    if (figures.executions < worker->executions_before)
        worker->executions_before = 0;
    const int64_t last_find = MAX(figures.last_find, worker->latest.last_find);
    if (figures.executions >= worker->latest.executions)
        worker->latest = figures;
    worker->latest.last_find = last_find;
    return true;
}

/* Returns whether the worker has written new figures. */
static bool read_worker(WorkerProgress *worker, const char *work, size_t number, bool first) {
    AUTO_FREE char *path = number == 0 ? xasprintf("%s/" AFLPP_MAIN, work)
                                       : xasprintf("%s/" AFLPP_SECONDARY "%zu", work, number);
    AUTO_CLOSE int fd = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    const FileEnds stats = read_ends(fd, "fuzzer_stats"), plot = read_ends(fd, "plot_data");
    bool changed = false;

    if (first)
        worker->executions_before = MAX(stats_value(&stats, "execs_done"), 0);
    if (!first && stats.written != worker->stats_written)
        changed |= take_figures(worker, (Figures){ stats.written, stats_value(&stats, "execs_done"),
                                                   stats_value(&stats, "edges_found"),
                                                   stats_value(&stats, "corpus_count"),
                                                   stats_value(&stats, "last_find") });
    if (!first && plot.written != worker->plot_written)
        changed |= take_figures(worker, (Figures){ plot.written, plot_value(&plot, "total_execs"),
                                                   plot_value(&plot, "edges_found"),
                                                   plot_value(&plot, "corpus_count"), ABSENT });
    worker->stats_written = stats.written;
    worker->plot_written = plot.written;
    return changed;
}

/* The workers copy each other's inputs, so only executions add up. Of the rest we take the highest. */
void aflpp_read_progress(Progress *progress, const EngineSetup *setup, const char *work, Buffer *lines) {
    const bool first = !progress->workers;
    Figures all = { 0 };
    bool changed = false;

    if (first) {
        progress->count = (size_t) MAX(setup->workers, 1);
        progress->workers = xcalloc(progress->count, sizeof *progress->workers);
    }
    for (size_t i = 0; i < progress->count; i++) {
        WorkerProgress *worker = &progress->workers[i];
        changed |= read_worker(worker, work, i, first);
        all.written = MAX(all.written, worker->latest.written);
        all.executions += MAX(worker->latest.executions - worker->executions_before, 0);
        all.edges = MAX(all.edges, worker->latest.edges);
        all.inputs = MAX(all.inputs, worker->latest.inputs);
        all.last_find = MAX(all.last_find, worker->latest.last_find);
    }
    progress->edges = all.edges;
    if (changed)
        buffer_printf(lines,
                      "last_update : %" PRId64 "\nlast_find : %" PRId64 "\nedges_found : %" PRId64
                      "\ncorpus_count : %" PRId64 "\nexecs_done : %" PRId64 "\n",
                      all.written / SECOND, all.last_find, all.edges, all.inputs, all.executions);
}
