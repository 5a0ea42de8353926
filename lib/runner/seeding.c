#include "runner/seeding.h"

#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "process/child.h"
#include "process/status.h"
#include "state/layout.h"
#include "target/variant.h"

/* A seed that is edited in place changes no folder, so now and then we look at each one. */
#define LOOK_INTERVAL (10 * MINUTE)
/* A file that changed less than this ago may change again, and keep its time. */
#define FILE_TIME_STEP (10 * MSEC)
#define MARK_SIZE_MAX ((size_t) (64 * MIB))

/* The mark is a list of entries, each ended by a NUL, that start with these words. */
#define ENTRY_CORPUS "corpus "   /* BOOT PATH */
#define ENTRY_ASIDE "aside "     /* how many inputs were set aside */
#define ENTRY_WITNESS "witness " /* the name of a file that the corpus held afterwards */
#define ENTRY_LOOK "look "       /* who last looked at each seed, and at which sources */
#define ENTRY_SOURCE "source "   /* DIGEST PATH: all the files of a source */
#define ENTRY_PLACE "place "     /* STAMP PATH: a source itself, or a folder below it */

enum {
    WITNESSES_MAX = 16
};

DEFINE_CLEANUP(FTS *, fts_close)

typedef struct Seeding {
    const Run *run;
    char *path; /* of the mark */
    char *aside;
    char *published;
    Strv sources;
    Strv before; /* the entries of the mark */
    Strv after;  /* those of the next one */
} Seeding;

static void seeding_done(Seeding *seeding) {
    free(seeding->path);
    free(seeding->aside);
    free(seeding->published);
    strv_done(&seeding->sources);
    strv_done(&seeding->before);
    strv_done(&seeding->after);
}

/* The variants share one corpus, so it gets the seeds of them all, whichever is to run. */
static void list_sources(Seeding *seeding) {
    const Target *target = seeding->run->target;

    for (size_t i = 0; i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        STRV_FOREACH (seeds, &variant->seeds)
            if (!strv_contains(&seeding->sources, seeds) &&
                (variant == target || (!variant->problem && access(seeds, R_OK) == 0)))
                strv_add(&seeding->sources, seeds);
    }
    strv_sort(&seeding->sources);
    if (access(seeding->published, F_OK) == 0)
        strv_add(&seeding->sources, seeding->published);
}

static void read_mark(Seeding *seeding) {
    CLEANUP(buffer_done) Buffer mark = { 0 };

    if (file_read(seeding->path, MARK_SIZE_MAX, &mark) == 0)
        for (size_t at = 0; at < mark.size; at += strlen(mark.data + at) + 1)
            strv_add(&seeding->before, mark.data + at);
}

/* Without a mark the next attempt only seeds again, so a failure is no error. */
static void write_mark(const Seeding *seeding) {
    CLEANUP(buffer_done) Buffer mark = { 0 };
    AUTO_FREE char *directory = path_dirname(seeding->path);

    STRV_FOREACH (entry, &seeding->after)
        buffer_append(&mark, entry, strlen(entry) + 1);
    const mode_t mask = umask(007);
    if (directory_make(directory, 0770) == 0)
        (void) file_replace(seeding->path, mark.data, mark.size, 0660);
    (void) umask(mask);
}

/* Adds the names of the first few files. */
static void list_some(const char *directory, Strv *names) {
    CLEANUP(closedirp) DIR *dir = opendir(directory);

    for (const struct dirent *entry; dir && names->count < WITNESSES_MAX && (entry = readdir(dir));)
        if (entry->d_name[0] != '.' && entry->d_type != DT_DIR)
            strv_add(names, entry->d_name);
}

static bool corpus_has_all(const Seeding *seeding, const Strv *names) {
    STRV_FOREACH (name, names) {
        AUTO_FREE char *path = path_join(seeding->run->setup.corpus, name);
        if (access(path, F_OK) < 0)
            return false;
    }
    return names->count > 0;
}

/* A corpus that has lost files has either been emptied or replaced, or else been minimised. In the last case
 * it holds the published version. */
static bool corpus_is_intact(const Seeding *seeding) {
    CLEANUP(strv_done) Strv witnesses = { 0 }, published = { 0 };

    STRV_FOREACH (entry, &seeding->before)
        if (startswith(entry, ENTRY_WITNESS))
            strv_add(&witnesses, entry + strlen(ENTRY_WITNESS));
    if (corpus_has_all(seeding, &witnesses))
        return true;
    list_some(seeding->published, &published);
    return corpus_has_all(seeding, &published);
}

static int64_t aside_before(const Seeding *seeding) {
    int64_t count = 0;

    STRV_FOREACH (entry, &seeding->before)
        if (startswith(entry, ENTRY_ASIDE))
            (void) parse_integer(entry + strlen(ENTRY_ASIDE), 0, INT64_MAX, &count);
    return count;
}

/* Adds the entries that all others depend on, and forgets the mark if they have changed. Seeds are not
 * synced, so a mark holds only until the host goes down. A seed that has left aside/ may come back. */
static void note_corpus(Seeding *seeding) {
    CLEANUP(buffer_done) Buffer boot = { 0 };
    const size_t aside = directory_count(seeding->aside);

    (void) file_read("/proc/sys/kernel/random/boot_id", KIB, &boot);
    strv_addf(&seeding->after, ENTRY_CORPUS "%.36s %s", buffer_text(&boot), seeding->run->setup.corpus);
    if (!strv_contains_all(&seeding->before, &seeding->after) || (int64_t) aside < aside_before(seeding) ||
        !corpus_is_intact(seeding))
        strv_done(&seeding->before);

    AUTO_FREE char *sources = strv_join(&seeding->sources, " ");
    strv_addf(&seeding->after, ENTRY_ASIDE "%zu", aside);
    strv_addf(&seeding->after, ENTRY_LOOK "%s %s", seeding->run->owner, sources);
}

/* A text without blanks that is the same only for a file that has not changed. */
static char *stamp_of(const struct stat *st) {
    const FileStamp stamp = file_stamp_of(st);
    const int64_t now = time_now();

    return xasprintf("%ju:%" PRId64 ":%" PRId64 ":%" PRId64, (uintmax_t) stamp.inode, stamp.size,
                     stamp.changed, llabs(now - stamp.changed / 1000) < FILE_TIME_STEP ? now : 0);
}

/* Whether we can tell, without a look at each seed, that there is nothing to do. */
static bool seems_unchanged(const Seeding *seeding) {
    if (!strv_contains_all(&seeding->before, &seeding->after) ||
        llabs(time_now() - file_changed_at(seeding->path) / 1000) > LOOK_INTERVAL)
        return false;
    STRV_FOREACH (entry, &seeding->before) {
        const char *noted = startswith(entry, ENTRY_PLACE), *blank = noted ? strchr(noted, ' ') : NULL;
        struct stat st;
        if (!noted)
            continue;
        if (!blank || stat(blank + 1, &st) < 0)
            return false;
        AUTO_FREE char *stamp = stamp_of(&st);
        if (startswith(noted, stamp) != blank)
            return false;
    }
    return true;
}

/* Looks at each file that fuzz-corpus would read. Returns whether the source has changed. */
static bool note_source(Seeding *seeding, const char *source) {
    char *const roots[] = { (char *) source, NULL };
    CLEANUP(fts_closep) FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    char digest[SHA1_HEX_SIZE + 1];
    bool is_readable = tree != NULL;
    SHA1_CTX sha1;

    SHA1Init(&sha1);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        const bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        is_readable &= entry->fts_errno == 0;
        if (entry->fts_info == FTS_D && !is_root && entry->fts_name[0] == '.')
            (void) fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_D || entry->fts_info == FTS_F) {
            AUTO_FREE char *stamp = stamp_of(entry->fts_statp);
            SHA1Update(&sha1, (const uint8_t *) stamp, strlen(stamp) + 1);
            if (is_root || entry->fts_info == FTS_D)
                strv_addf(&seeding->after, ENTRY_PLACE "%s %s", stamp, entry->fts_path);
        }
    }
    strv_addf(&seeding->after, ENTRY_SOURCE "%s %s", SHA1End(&sha1, digest), source);
    return !is_readable || !strv_contains(&seeding->before, seeding->after.items[seeding->after.count - 1]);
}

static void note_witnesses(Seeding *seeding) {
    CLEANUP(strv_done) Strv names = { 0 };

    list_some(seeding->run->setup.corpus, &names);
    STRV_FOREACH (name, &names)
        strv_addf(&seeding->after, ENTRY_WITNESS "%s", name);
}

static int add_seeds(const Seeding *seeding, const Strv *sources, Error *error) {
    CLEANUP(buffer_done) Buffer said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-corpus"));
    strv_add_all(&argv, "seed", "--except", seeding->aside, seeding->run->setup.corpus);
    strv_extend(&argv, sources);
    const int status = child_capture(&argv, HOUR, &said, &said);
    if (status < 0)
        return error_set(error, status, "cannot run %s: %m", argv.items[0]);
    if (status > EXIT_SIGNAL)
        return error_set(error, -EAGAIN, "%s was killed by signal %d", argv.items[0], status - EXIT_SIGNAL);
    const char *text = buffer_text(&said);
    return status == 0 ? 0 : error_set(error, -EINVAL, "%.*s", (int) strcspn(text, "\n"), text);
}

int seeding_run(const Run *run, Error *error) {
    const char *state = run->config->state, *name = run->target->name;
    CLEANUP(seeding_done) Seeding seeding = { .run = run,
                                              .path = layout_mark(state, name, MARK_SEEDED),
                                              .aside = layout_aside(state, name),
                                              .published = layout_published(state, name) };
    CLEANUP(strv_done) Strv changed = { 0 };

    list_sources(&seeding);
    if (seeding.sources.count == 0)
        return 0;
    read_mark(&seeding);
    note_corpus(&seeding);
    if (seems_unchanged(&seeding))
        return 0;

    /* The sources are noted first, so that one which changes while it is read is seeded again. */
    STRV_FOREACH (source, &seeding.sources)
        if (note_source(&seeding, source))
            strv_add(&changed, source);
    const int r = changed.count > 0 ? add_seeds(&seeding, &changed, error) : 0;
    if (r < 0)
        return r;
    note_witnesses(&seeding);
    write_mark(&seeding);
    return 0;
}
