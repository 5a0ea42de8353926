#include "copies.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/path.h"
#include "corpus/inputs.h"

typedef struct Copies {
    Run *run;
    Owner owner;
    char *directory;
    int64_t count;
} Copies;

static int write_copy(void *context, const void *data, size_t size, Error *error) {
    Copies *copies = context;
    ACT_AS(copies->owner);
    AUTO_FREE char *path = xasprintf("%s/input-%" PRId64, copies->directory, ++copies->count);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

    const int r = fd < 0 || fchmod(fd, 0644) < 0 ? negative_errno() : fd_write_all(fd, data, size);
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", path);
    if (copies->run->purpose == PURPOSE_REPLAY)
        strv_add(&copies->run->inputs, path_basename(path));
    return 0;
}

/* An archive is an input like any other here. */
static int copy_file(Copies *copies, const char *path, Error *error) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    const int r = file_read(path, ARTIFACT_SIZE_MAX, &contents);
    if (r == -EFBIG)
        return error_set(error, r, "cannot read %s: it is over %zu MiB", path, ARTIFACT_SIZE_MAX / MIB);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", path);
    return write_copy(copies, buffer_text(&contents), contents.size, error);
}

void copies_make_directory(const char *path, mode_t mode) {
    (void) directory_make(path, mode);
    (void) chmod(path, mode);
}

static char *make_inputs_directory(const Run *run, Owner owner) {
    char *directory = path_join(run->directory, RUN_INPUTS);
    ACT_AS(owner);
    copies_make_directory(directory, 0755);
    return directory;
}

static int add_empty(Run *run, Error *error) {
    const Owner we = { geteuid(), getegid() };
    AUTO_FREE char *directory = make_inputs_directory(run, we);
    AUTO_FREE char *path = path_join(directory, "empty");

    strv_add(&run->inputs, path_basename(path));
    const int r = file_replace(path, "", 0, 0644);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

int copies_make_empty_run(const Run *run, Run *empty, Error *error) {
    *empty = run_new(run->config, run->target_name, xstrdup(run->owner), path_join(run->directory, "empty"));
    empty->target = run->target;
    empty->engine = run->engine;
    empty->purpose = PURPOSE_REPLAY;
    empty->lenient = run->lenient;
    empty->replay_millicores = run->replay_millicores;
    empty->unprobed = run->unprobed;
    empty->untraced = true;
    return add_empty(empty, error);
}

int64_t copies_add(Run *run, char *const *paths, Owner owner, Error *error) {
    AUTO_FREE char *directory = make_inputs_directory(run, owner);
    Copies copies = { .run = run, .owner = owner, .directory = directory };
    InputReader reader = { .limits = INPUT_LIMITS, .take = write_copy, .context = &copies };
    int r = 0;

    for (struct stat st; r >= 0 && *paths; paths++)
        if (stat(*paths, &st) == 0 && S_ISDIR(st.st_mode)) {
            run->purpose = run->purpose == PURPOSE_REPLAY ? PURPOSE_REPLAY_ALL : run->purpose;
            r = inputs_read(&reader, *paths, error);
        } else
            r = copy_file(&copies, *paths, error);
    return r < 0 ? r : copies.count;
}
