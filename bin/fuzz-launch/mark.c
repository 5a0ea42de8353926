#include "mark.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "artifact/artifact.h"
#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "event/json.h"
#include "state/layout.h"

#define NANOSECONDS INT64_C(1000000000)
/* Two readings of boot_time() differ by less than this, unless the clock has been set. */
#define CLOCK_JITTER (NANOSECONDS / 100)

enum {
    DEPTH_MAX = 64
};

static int64_t read_clock(clockid_t clock) {
    struct timespec now = { 0 };
    (void) clock_gettime(clock, &now);
    return (int64_t) now.tv_sec * NANOSECONDS + now.tv_nsec;
}

/* When the host started, by the clock as it is set now. */
static int64_t boot_time(void) {
    return read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
}

/* A directory that is moved into the corpus's place brings files with old times. */
static char *subject_of(const char *build_stamp, const char *corpus) {
    struct stat st = { 0 };
    (void) stat(corpus, &st);
    return xasprintf("%s on %ju:%ju", build_stamp, (uintmax_t) st.st_dev, (uintmax_t) st.st_ino);
}

static int64_t get_number(const json_t *object, const char *key) {
    return MAX(json_integer_value(json_object_get(object, key)), 0);
}

char *mark_path(const char *state, const char *target, const char *variant) {
    AUTO_FREE char *name = xasprintf("%s" MARK_CHECKED, variant);
    return layout_mark(state, target, name);
}

bool mark_blames(const char *path, int64_t campaign_id) {
    AUTO_JSON json_t *object = json_load_file(path, 0, NULL);
    return json_is_true(json_object_get(object, "is_to_blame")) &&
           get_number(object, "failed_campaign") == campaign_id;
}

Mark mark_read(const char *path, const char *build_stamp, const char *corpus) {
    Mark mark = { .path = xstrdup(path), .subject = subject_of(build_stamp, corpus) };
    AUTO_JSON json_t *object = json_load_file(path, 0, NULL);

    if (!streq(json_string_value(json_object_get(object, "subject")) ?: "", mark.subject))
        return mark;
    mark.reached = (Place){ get_number(object, "changed"), get_number(object, "inode") };
    mark.failed_campaign = get_number(object, "failed_campaign");
    mark.retry_at = get_number(object, "retry_at");

    /* Files that came after the clock was set back may have times before the mark. */
    const int64_t set_back = get_number(object, "boot_time") - boot_time();
    if (set_back > CLOCK_JITTER)
        mark.reached.changed -= set_back + CLOCK_JITTER;
    if (mark.reached.changed > read_clock(CLOCK_REALTIME))
        mark.reached = (Place){ 0 };
    return mark;
}

int mark_write(const Mark *mark) {
    AUTO_JSON json_t *object = must_have(json_object());

    json_put_text(object, "subject", mark->subject);
    json_put_count(object, "changed", MAX(mark->reached.changed, 0));
    json_put_count(object, "inode", mark->reached.inode);
    json_put_count(object, "boot_time", boot_time());
    json_put_count(object, "failed_campaign", mark->failed_campaign);
    json_put_count(object, "retry_at", mark->retry_at);
    (void) json_object_set_new(object, "is_to_blame", json_boolean(mark->is_to_blame));
    AUTO_FREE char *text = json_format(object), *directory = path_dirname(mark->path);
    return directory_make(directory, 0770) ?: file_replace(mark->path, text, strlen(text), 0660);
}

void mark_done(Mark *mark) {
    free(mark->path);
    free(mark->subject);
}

static int compare_places(Place a, Place b) {
    if (a.changed != b.changed)
        return a.changed < b.changed ? -1 : 1;
    return (a.inode > b.inode) - (a.inode < b.inode);
}

static int compare_files(const void *a, const void *b) {
    return compare_places(((const CorpusFile *) a)->place, ((const CorpusFile *) b)->place);
}

typedef struct Listing {
    Place after;
    int64_t horizon; /* a file that comes from now on has at least this time */
    CorpusFileList *files;
} Listing;

static void add_file(const Listing *listing, const char *directory, const char *name, Place place) {
    CorpusFileList *files = listing->files;
    /* Some file systems keep only whole seconds, or even pairs of them. */
    const int64_t rounding = place.changed % NANOSECONDS == 0 ? 2 * NANOSECONDS : 0;

    files->items = xreallocarray(files->items, files->count + 1, sizeof *files->items);
    files->items[files->count++] = (CorpusFile){ .path = xasprintf("%s/%s", directory, name),
                                                 .place = place,
                                                 .is_settled = place.changed + rounding < listing->horizon };
}

/* Takes over fd. Like libFuzzer, it looks into each folder that is not hidden. A folder may have been moved
 * here with its files, so they count as no older than not_before. */
static int list_directory(const Listing *listing, int fd, const char *path, int64_t not_before, int depth) {
    if (fd < 0)
        return errno == ENOENT || (errno == EACCES && depth > 0) ? 0 : negative_errno();
    CLEANUP(closedirp) DIR *dir = must_have(fdopendir(fd));
    struct stat st;

    for (const struct dirent *entry; (errno = 0, entry = readdir(dir));) {
        const char *name = entry->d_name;
        if (fstatat(fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0) {
            if (errno == ENOENT || errno == EACCES)
                continue;
            return negative_errno();
        }
        const Place place = { MAX(file_stamp_of(&st).changed, not_before),
                              (int64_t) (st.st_ino & INT64_MAX) };
        if (S_ISREG(st.st_mode) && st.st_size > 0 && compare_places(place, listing->after) > 0)
            add_file(listing, path, name, place);
        if (!S_ISDIR(st.st_mode) || name[0] == '.' || depth == DEPTH_MAX)
            continue;
        AUTO_FREE char *below = path_join(path, name);
        const int r =
            list_directory(listing, openat(fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), below,
                           place.changed, depth + 1);
        if (r < 0)
            return r;
    }
    return -errno;
}

int mark_list_beyond(const Mark *mark, const char *corpus, CorpusFileList *files) {
    struct timespec step;

    /* Files get their times from the coarse clock, which moves only every few milliseconds. Those that have
     * just come would be run again next time. */
    if (file_changed_at(corpus) >= read_clock(CLOCK_REALTIME_COARSE) &&
        clock_getres(CLOCK_REALTIME_COARSE, &step) == 0)
        time_sleep(2 * step.tv_nsec / 1000);
    const Listing listing = { mark->reached, read_clock(CLOCK_REALTIME_COARSE), files };

    const int r = list_directory(&listing, open(corpus, O_RDONLY | O_DIRECTORY | O_CLOEXEC), corpus, 0, 0);
    if (files->count > 0)
        qsort(files->items, files->count, sizeof *files->items, compare_files);
    return r;
}

void corpus_file_list_done(CorpusFileList *files) {
    LIST_FOREACH (file, files)
        free(file->path);
    free(files->items);
}

void mark_advance(Mark *mark, const CorpusFile *file) {
    if (file->is_settled)
        mark->reached = file->place;
}
