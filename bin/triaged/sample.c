#include "sample.h"

#include <fcntl.h>
#include <string.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "runner/folder.h"
#include "state/layout.h"

#define CORPUS_BYTES_MAX ((size_t) (64 * MIB))

enum {
    REPRODUCERS_MAX = 8
};

void input_sample_done(InputSample *sample) {
    strv_done(&sample->paths);
    free(sample->failure);
    *sample = (InputSample){ 0 };
}

/* The target can still write to its corpus, so a file may have gone since the listing. It is skipped. */
static int add_copy(JobContext *job, int dir_fd, const char *name, InputSample *sample) {
    AUTO_FREE char *copy = xasprintf("%s/sample-%zu", job->staging.path, sample->paths.count);
    CLEANUP(buffer_done) Buffer contents = { 0 };

    if (artifact_read(dir_fd, name, &contents) < 0)
        return 0;
    const int r = file_replace(copy, buffer_text(&contents), contents.size, 0640);
    if (r < 0)
        return error_set(&job->problem, -EAGAIN, "cannot write %s: %s", copy, strerror(-r));
    strv_take(&sample->paths, TAKE(copy));
    sample->bytes += contents.size;
    return 0;
}

static int open_corpus(JobContext *job, const Target *target, Folder *folder) {
    const Config *config = &job->triage->daemon.config;

    int r = folder_locate(folder, config, target, &job->problem);
    /* An engine without a minimiser has a corpus all the same. */
    if (r == -EOPNOTSUPP) {
        folder->path = xstrdup(target->corpus) ?: layout_corpus(config->state, target->name);
        r = 0;
    }
    return r ?: folder_open_to_read(folder, &job->problem);
}

/* Names are digests, so the first in their order are a fair sample, and stay much the same as the corpus
 * grows. */
static int add_corpus(JobContext *job, const Target *target, size_t limit, InputSample *sample) {
    CLEANUP(folder_done) Folder folder = FOLDER_INIT;
    CLEANUP(strv_done) Strv names = { 0 };

    int r = open_corpus(job, target, &folder);
    if (r < 0)
        sample->failure = xstrdup(job->problem.message);
    if (r < 0 || folder.fd < 0)
        return r == -EAGAIN ? r : 0;

    (void) directory_list(folder.handle, &names);
    strv_sort(&names);
    STRV_FOREACH (name, &names) {
        sample->is_partial = sample->paths.count == limit || sample->bytes >= CORPUS_BYTES_MAX;
        if (r == 0 && !sample->is_partial && name[0] != '.')
            r = add_copy(job, folder.fd, name, sample);
    }
    return r;
}

/* An input on which modules disagree never gets into the corpus, and may be the only one that they answer. */
static int add_reproducers(JobContext *job, const char *target, InputSample *sample) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };

    int r = example_list_with_suspects(job->triage->daemon.db, target, &examples);
    for (size_t i = 0; r == 0 && i < MIN(examples.count, REPRODUCERS_MAX); i++)
        r = add_copy(job, AT_FDCWD, examples.items[i].input, sample);
    return r;
}

int input_sample_take(JobContext *job, const Target *target, size_t limit, InputSample *sample) {
    input_sample_done(sample);
    return add_corpus(job, target, limit, sample) ?: add_reproducers(job, target->name, sample);
}
