/* What a target can put in our way: AFL++'s figures, archives, the journal of coverage, and its name in
 * /proc. */
#include <sys/prctl.h>

#include "../../bin/fuzz-cov/journal.h"
#include "base/text.h"
#include "corpus/inputs.h"
#include "engine/aflpp.h"
#include "fuzzwatch/snapshot.h"
#include "process/tree.h"
#include "scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const InputLimits limits = { .size = 64 * KIB, .total = MIB, .count = 100 };

static void read_progress(const uint8_t *data, size_t size) {
    CLEANUP(buffer_done) Buffer lines = { 0 };
    const EngineSetup setup = { 0 };
    Progress progress = { 0 };

    /* The first reading only notes where the last attempt has stopped. */
    aflpp_read_progress(&progress, &setup, scratch_path, &lines);
    free(scratch_write(AFLPP_MAIN "/fuzzer_stats", data, size));
    free(scratch_write(AFLPP_MAIN "/plot_data", data, size));
    aflpp_read_progress(&progress, &setup, scratch_path, &lines);
    assert(!strchr(buffer_text(&lines), '-'));
    free(progress.workers);
}

static int take_input(void *context, const void *data, size_t size, Error *error) {
    (void) context, (void) data, (void) error;
    assert((int64_t) size <= limits.size);
    return 0;
}

static void take_entry(void *context, const JournalEntry *entry) {
    (void) context;
    assert(strlen(entry->sha256) == SHA256_HEX_SIZE && entry->hung_after >= 0);
}

static void read_file(const uint8_t *data, size_t size) {
    AUTO_FREE char *path = scratch_write("inputs.tar", data, size);
    InputReader reader = { .limits = limits, .take = take_input, .wary = size % 2 };
    Error error;

    if (inputs_read(&reader, path, &error) == 0)
        assert(reader.count <= limits.count && reader.total <= limits.total);
    assert(journal_read(path, take_entry, NULL) == 0);
}

/* Its name is the one part of those files that a process writes itself. */
static void read_proc(const uint8_t *data, size_t size) {
    AUTO_FREE char *name = xstrndup((const char *) data, size);
    static int64_t birth;
    TreeSnapshot snapshot = { 0 };
    Usage usage;

    assert(prctl(PR_SET_NAME, name) == 0);
    assert(fuzzwatch_snapshot_take(&snapshot, getpid(), true) == 0);
    birth = birth ?: snapshot.root_start_time;
    assert(snapshot.root_start_time == birth && fuzzwatch_snapshot_find(&snapshot, getpid()));
    assert(tree_measure(getpid(), &usage) == 0 && usage.memory > 0);
    free(snapshot.threads);
}

__attribute__((constructor)) static void set_up(void) {
    scratch_make();
    AUTO_FREE char *worker = xasprintf("%s/" AFLPP_MAIN, scratch_path);
    assert(directory_make(worker, 0700) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_progress(data, size);
    read_file(data, size);
    if (size < 16)
        read_proc(data, size);
    return 0;
}
