#include "snapshot.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/signals.h"
#include "corpus/corpus.h"
#include "digest/digest.h"

static char *origin_of(const InputReader *reader, const void *data, size_t size) {
    char sha1[SHA1_HEX_SIZE + 1];
    digest_sha1(data, size, sha1);
    return xasprintf("%s%s", sha1, reader->place);
}

typedef struct Gathering {
    InputReader reader;
    Snapshot *snapshot;
    const Publisher *publisher;
    Corpus corpus;
    bool in_queue;
} Gathering;

static int gather_input(void *context, const void *data, size_t size, Error *error) {
    Gathering *gathering = context;
    Snapshot *snapshot = gathering->snapshot;

    if (signals_take_stop(gathering->publisher->signals))
        return -ECANCELED;
    if ((int64_t) size > gathering->publisher->limits.size) {
        snapshot->oversized++;
        return 0;
    }
    if (gathering->in_queue)
        strv_take(&snapshot->origins, origin_of(&gathering->reader, data, size));
    const int r = corpus_add(&gathering->corpus, data, size, error);
    snapshot->inputs += r > 0;
    return r;
}

static int gather(Gathering *gathering, Error *error) {
    const char *current = gathering->publisher->lineage.current;
    InputReader *reader = &gathering->reader;
    int r = 0;

    gathering->in_queue = true;
    STRV_FOREACH (queue, &gathering->snapshot->queues)
        r = r ?: inputs_read_flat(reader, queue, FLAT_LENIENT, error);
    gathering->in_queue = false;
    if (r == 0 && (access(current, F_OK) == 0 || errno != ENOENT))
        r = inputs_read(reader, current, error);
    STRV_FOREACH (seeds, &gathering->snapshot->seeds)
        r = r < 0 ? r : inputs_read(reader, seeds, error);
    return MIN(r, 0);
}

int snapshot_take(Snapshot *snapshot, const Publisher *publisher, Error *error) {
    Gathering gathering = { { .limits = INPUT_LIMITS, .take = gather_input, .context = &gathering },
                            .snapshot = snapshot,
                            .publisher = publisher };

    int r = lineage_scratch(&publisher->lineage, "snapshot", &snapshot->path, error);
    r = r ?: corpus_open(snapshot->path, snapshot->except, &gathering.corpus, error);
    if (r < 0)
        return r;
    r = gather(&gathering, error);
    corpus_close(&gathering.corpus);
    snapshot->oversized += gathering.reader.oversized;
    snapshot->unreadable = gathering.reader.unreadable;
    strv_sort(&snapshot->origins);
    return r;
}

typedef struct Choice {
    const char *from;
    const char *to;
    int chosen;
    int64_t foreign;
} Choice;

static int choose_input(void *context, const void *data, size_t size, Error *error) {
    Choice *choice = context;
    char name[SHA1_HEX_SIZE + 1];

    digest_sha1(data, size, name);
    AUTO_FREE char *from = path_join(choice->from, name), *to = path_join(choice->to, name);
    if (link(from, to) == 0)
        choice->chosen++;
    else if (errno == ENOENT)
        choice->foreign++;
    else if (errno != EEXIST)
        return error_set(error, negative_errno(), "cannot make %s: %m", to);
    return 0;
}

int snapshot_choose(const Snapshot *snapshot, const Publisher *publisher, const char *wanted, const char *to,
                    Error *error) {
    Choice choice = { .from = snapshot->path, .to = to };
    InputReader reader = { .limits = publisher->limits, .take = choose_input, .context = &choice };

    const int r = inputs_read_flat(&reader, wanted, FLAT_LENIENT, error);
    if (r < 0)
        return r;
    if (reader.unreadable > 0)
        return error_set(error, -EACCES, "cannot read %" PRId64 " of its files: %m", reader.unreadable);
    if (choice.foreign + reader.oversized > 0)
        log_warning("%s: left out %" PRId64 " of the minimiser's files, which it had not been given",
                    publisher->target, choice.foreign + reader.oversized);
    return choice.chosen;
}

typedef struct Pruning {
    InputReader reader;
    const Strv *origins;
    const char *current;
    int64_t count;
} Pruning;

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *) a, *(char *const *) b);
}

/* By contents as well as name, since the snapshot may have caught a file half written. */
static int prune_input(void *context, const void *data, size_t size, Error *error) {
    Pruning *pruning = context;
    AUTO_FREE char *origin = origin_of(&pruning->reader, data, size);
    AUTO_FREE char *published = xasprintf("%s/%.*s", pruning->current, SHA1_HEX_SIZE, origin);

    if (!bsearch(&origin, pruning->origins->items, pruning->origins->count, sizeof origin, compare_strings) ||
        access(published, F_OK) == 0 || errno != ENOENT)
        return 0;
    if (unlink(pruning->reader.place) == 0)
        pruning->count++;
    else if (errno != ENOENT)
        return error_set(error, negative_errno(), "cannot remove %s: %m", pruning->reader.place);
    return 0;
}

int snapshot_prune(const Snapshot *snapshot, const Publisher *publisher, int64_t *ret_count, Error *error) {
    Pruning pruning = { { .limits = publisher->limits, .take = prune_input, .context = &pruning },
                        .origins = &snapshot->origins,
                        .current = publisher->lineage.current };
    int r = 0;

    STRV_FOREACH (queue, &snapshot->queues)
        if (r == 0 && snapshot->origins.count > 0)
            r = inputs_read_flat(&pruning.reader, queue, FLAT_LENIENT, error);
    *ret_count = pruning.count;
    return r;
}

void snapshot_done(Snapshot *snapshot) {
    strv_done(&snapshot->queues);
    strv_done(&snapshot->seeds);
    strv_done(&snapshot->origins);
    free(snapshot->path);
}
