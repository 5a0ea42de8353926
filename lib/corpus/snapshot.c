#include "corpus/snapshot.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/signals.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "digest/digest.h"

static char *origin_of(const InputReader *reader, const void *data, size_t size) {
    char sha1[SHA1_HEX_SIZE + 1];
    digest_sha1(data, size, sha1);
    return xasprintf("%s%s", sha1, reader->place);
}

typedef struct Gathering {
    InputReader reader;
    Snapshot *snapshot;
    Corpus corpus;
    bool in_queue;
} Gathering;

static int gather_input(void *context, const void *data, size_t size, Error *error) {
    Gathering *gathering = context;
    Snapshot *snapshot = gathering->snapshot;

    if (signals_take_stop(snapshot->signals))
        return -ECANCELED;
    if ((int64_t) size > snapshot->size_limit) {
        snapshot->oversized++;
        return 0;
    }
    if (gathering->in_queue)
        strv_take(&snapshot->origins, origin_of(&gathering->reader, data, size));
    const int r = corpus_add(&gathering->corpus, data, size, error);
    snapshot->inputs += r > 0;
    return r;
}

static int gather(Gathering *gathering, const char *current, Error *error) {
    InputReader *reader = &gathering->reader;
    int r = 0;

    gathering->in_queue = true;
    STRV_FOREACH (queue, &gathering->snapshot->queues)
        if (r == 0)
            r = inputs_read_flat(reader, queue, FLAT_LENIENT, error);
    gathering->in_queue = false;
    if (r == 0 && !gathering->snapshot->without_current && (access(current, F_OK) == 0 || errno != ENOENT))
        r = inputs_read(reader, current, error);
    STRV_FOREACH (seeds, &gathering->snapshot->seeds)
        if (r >= 0)
            r = inputs_read(reader, seeds, error);
    return MIN(r, 0);
}

int snapshot_take(Snapshot *snapshot, const CorpusStore *store, Error *error) {
    Gathering gathering = { { .limits = INPUT_LIMITS, .take = gather_input, .context = &gathering },
                            .snapshot = snapshot };

    int r = corpus_store_scratch(store, "snapshot", &snapshot->path, error);
    if (r == 0)
        r = corpus_open(snapshot->path, snapshot->except, &gathering.corpus, error);
    if (r < 0)
        return r;
    r = gather(&gathering, store->current, error);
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

int snapshot_choose(Snapshot *snapshot, const char *wanted, const char *to, Error *error) {
    Choice choice = { .from = snapshot->path, .to = to };
    InputReader reader = { .limits = INPUT_LIMITS, .take = choose_input, .context = &choice };

    const int r = inputs_read_flat(&reader, wanted, FLAT_LENIENT, error);
    if (r < 0)
        return r;
    if (reader.unreadable > 0)
        return error_set(error, -EACCES, "cannot read %" PRId64 " of its files: %m", reader.unreadable);
    snapshot->foreign = choice.foreign + reader.oversized;
    return choice.chosen;
}

typedef struct Comparison {
    InputReader reader;
    const Strv *origins;
    const char *chosen;
    Strv present;
    Difference *difference;
} Comparison;

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *) a, *(char *const *) b);
}

static bool is_among(const Strv *sorted, const char *item) {
    return sorted->count > 0 && bsearch(&item, sorted->items, sorted->count, sizeof item, compare_strings);
}

/* By contents as well as name, since the snapshot may have caught a file half written. */
static int compare_input(void *context, const void *data, size_t size, Error *error) {
    Comparison *comparison = context;
    const char *name = path_basename(comparison->reader.place);
    AUTO_FREE char *origin = origin_of(&comparison->reader, data, size);
    AUTO_FREE char *chosen_copy = xasprintf("%s/%.*s", comparison->chosen, SHA1_HEX_SIZE, origin);
    (void) error;

    if (access(chosen_copy, F_OK) == 0)
        strv_add(&comparison->present, path_basename(chosen_copy));
    else if (errno == ENOENT && name[0] != '.' && is_among(comparison->origins, origin))
        strv_add(&comparison->difference->surplus, name);
    return 0;
}

int snapshot_compare(const Snapshot *snapshot, const char *queue, const char *chosen, Difference *difference,
                     Error *error) {
    Comparison comparison = { { .limits = INPUT_LIMITS, .take = compare_input, .context = &comparison },
                              .origins = &snapshot->origins,
                              .chosen = chosen,
                              .difference = difference };
    CLEANUP(strv_done) Strv names = { 0 };

    const int r = corpus_list(chosen, &names, error)
                      ?: inputs_read_flat(&comparison.reader, queue, FLAT_LENIENT, error);
    strv_sort(&comparison.present);
    STRV_FOREACH (name, &names)
        if (!is_among(&comparison.present, name))
            strv_add(&difference->missing, name);
    strv_done(&comparison.present);
    return r;
}

void difference_done(Difference *difference) {
    strv_done(&difference->surplus);
    strv_done(&difference->missing);
}

void snapshot_done(Snapshot *snapshot) {
    strv_done(&snapshot->queues);
    strv_done(&snapshot->seeds);
    strv_done(&snapshot->origins);
    free(snapshot->path);
}
