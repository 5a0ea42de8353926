#include "store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/text.h"

#define NEW_FILE RESULTS_OWN "/new-file"
#define NEW_DIRECTORY RESULTS_OWN "/new-directory"
#define CLAIMED INT64_MAX

/* Removed in this order. Once the manifest is gone, whatever a kill leaves of the rest is ignored. */
static const char *const contents[] = {
    RESULTS_MANIFEST, RESULTS_JOURNAL,   RESULTS_UNSEEN, RESULTS_BUILD,
    RESULTS_TOTAL,    RESULTS_BY_MODULE, RESULTS_INPUTS,
};

/* Names are relative to the directory, whose descriptor is also the lock. */
static int cannot_write(const Store *store, int r, const char *name, Error *error) {
    return error_set(error, r, "cannot write %s/%s: %m", store->results.path, name);
}

static int create(const Store *store, const char *name) {
    const int fd = openat(store->lock, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return fd < 0 ? negative_errno() : fd;
}

static int write_file(const Store *store, const char *name, const void *data, size_t size) {
    const int fd = create(store, name);
    if (fd < 0)
        return fd;
    const int r = fd_write_all(fd, data, size);
    return close(fd) < 0 ? negative_errno() : r;
}

static int move(const Store *store, const char *from, const char *to) {
    return renameat(store->lock, from, store->lock, to) < 0 ? negative_errno() : 0;
}

static int publish(const Store *store, const char *name, const void *data, size_t size, Error *error) {
    const int r = write_file(store, NEW_FILE, data, size) ?: move(store, NEW_FILE, name);
    return r < 0 ? cannot_write(store, r, name, error) : 0;
}

static int make_directory(const Store *store, const char *name) {
    return mkdirat(store->lock, name, 0777) < 0 && errno != EEXIST ? negative_errno() : 0;
}

static int discard(const Store *store, const char *name) {
    AUTO_FREE char *path = results_path(&store->results, "%s", name);
    return directory_remove(path);
}

static bool exists(const Store *store, const char *name) {
    return faccessat(store->lock, name, F_OK, 0) == 0;
}

int store_open(Store *store, const char *path, bool per_input, Error *error) {
    int r = directory_make(path, 0777);
    if (r < 0 || (store->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return error_set(error, r ?: negative_errno(), "cannot make %s: %m", path);
    if (flock(store->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set(error, -EBUSY, "another fuzz-cov is writing %s; wait for it to end", path);

    for (size_t i = 0; i < ARRAY_SIZE(contents); i++)
        if (exists(store, contents[i]) && !exists(store, RESULTS_OWN))
            return error_set(error, -EEXIST, "%s/%s is not ours to replace; choose another directory", path,
                             contents[i]);
    store->per_input = per_input;
    r = results_load(path, &store->results, error);
    return r == -ENOENT || r == -EBADMSG ? 0 : r;
}

static bool is_image_of(const Module *module, const ElfImage *image) {
    return streq(module->id, image->id) && module->edges == image->edges &&
           streq(path_basename(module->path), path_basename(image->path));
}

static Module *find_module(const Store *store, const ElfImage *image) {
    for (size_t i = 0; i < store->results.count; i++)
        if (is_image_of(&store->results.modules[i], image))
            return &store->results.modules[i];
    return NULL;
}

static const EdgeTable *find_table(const Tables *tables, const Module *module) {
    for (size_t i = 0; i < tables->count; i++)
        if (is_image_of(module, tables->items[i].image))
            return &tables->items[i];
    return NULL;
}

bool store_matches(const Store *store, const Tables *tables) {
    for (size_t i = 0; i < tables->count; i++)
        if (!find_module(store, tables->items[i].image))
            return false;
    for (size_t i = 0; i < store->results.count; i++)
        if (!store->results.modules[i].late && !find_table(tables, &store->results.modules[i]))
            return false;
    return true;
}

static bool late_modules_match(const Store *store) {
    for (size_t i = 0; i < store->results.count; i++) {
        const Module *module = &store->results.modules[i];
        CLEANUP(elf_image_freep) ElfImage *image = NULL;
        Error ignored;
        if (module->late &&
            (elf_image_read(module->path, &image, &ignored) < 0 || !is_image_of(module, image)))
            return false;
    }
    return true;
}

/* With a copy, the results can be mapped to source after the next build. Of two files with one
 * build ID, the larger has the debugging information. */
static int keep_copy(const Store *store, const ElfImage *image, Error *error) {
    AUTO_FREE char *name = xasprintf(RESULTS_BUILD "/%s.elf", image->id);
    AUTO_CLOSE int from = open(image->path, O_RDONLY | O_CLOEXEC);
    struct stat original, copy;

    if (from < 0 || fstat(from, &original) < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", image->path);
    if (fstatat(store->lock, name, &copy, 0) == 0 && copy.st_size >= original.st_size)
        return 0;
    AUTO_CLOSE int to = create(store, NEW_FILE);
    int r = to < 0 ? to : fd_copy(from, to);
    /* Its time tells whether a source file is newer than the build. */
    if (r == 0)
        (void) futimens(to, (const struct timespec[]){ original.st_atim, original.st_mtim });
    if (r == 0)
        r = move(store, NEW_FILE, name);
    return r < 0 ? cannot_write(store, r, name, error) : 0;
}

static char *file_name(const char *path, const char *id) {
    const char *base = path_basename(path);
    AUTO_FREE char *name = utf8_repair(base, MIN(strlen(base), 200));
    return id ? xasprintf("%s-%.16s.cov", name, id) : xasprintf("%s.cov", name);
}

/* Modules of one name all get their build ID added, so that it does not matter which came first. */
static void add_id_to_name(const Store *store, Module *module) {
    AUTO_FREE char *inputs = results_path(&store->results, RESULTS_INPUTS);
    AUTO_FREE char *old = TAKE(module->file);
    AUTO_FREE char *old_total = xasprintf(RESULTS_BY_MODULE "/%s", old);
    CLEANUP(closedirp) DIR *dir = opendir(inputs);

    module->file = file_name(module->path, module->id);
    if (streq(old, module->file))
        return;
    (void) discard(store, old_total);
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        AUTO_FREE char *from = xasprintf(RESULTS_INPUTS "/%s/%s", entry->d_name, old);
        AUTO_FREE char *to = xasprintf(RESULTS_INPUTS "/%s/%s", entry->d_name, module->file);
        if (strlen(entry->d_name) == SHA256_HEX_SIZE)
            (void) move(store, from, to);
    }
}

static int compare_modules(const void *a, const void *b) {
    return strcmp(((const Module *) a)->file, ((const Module *) b)->file);
}

static int add_module(Store *store, const ElfImage *image, bool late, Error *error) {
    Results *results = &store->results;
    AUTO_FREE char *places = xasprintf(RESULTS_BUILD "/%s.pcs", image->id);
    bool collides = false;

    for (size_t i = 0; i < results->count; i++)
        if (streq(path_basename(results->modules[i].path), path_basename(image->path))) {
            add_id_to_name(store, &results->modules[i]);
            collides = true;
        }
    results->modules = xreallocarray(results->modules, results->count + 1, sizeof *results->modules);
    results->modules[results->count++] =
        (Module){ .file = file_name(image->path, collides ? image->id : NULL),
                  .path = xstrdup(image->path),
                  .id = xstrdup(image->id),
                  .late = late,
                  .edges = image->edges,
                  .go_edges = image->go_edges,
                  .total = xcalloc(image->edges, 1),
                  .first = xcalloc(image->edges, sizeof(uint64_t)) };
    qsort(results->modules, results->count, sizeof *results->modules, compare_modules);
    return image->places ? publish(store, places, image->places, image->edges * sizeof(EdgePlace), error) : 0;
}

static int save_totals(const Store *store, Error *error) {
    AUTO_FREE char *manifest = results_manifest(&store->results);
    CLEANUP(buffer_done) Buffer all = { 0 };
    int r = 0;

    for (size_t i = 0; r == 0 && i < store->results.count; i++) {
        const Module *module = &store->results.modules[i];
        AUTO_FREE char *name = xasprintf(RESULTS_BY_MODULE "/%s", module->file);
        AUTO_FREE char *first = xasprintf(RESULTS_BUILD "/%s.first", module->file);
        r = publish(store, first, module->first, module->edges * sizeof *module->first, error)
                ?: publish(store, name, module->total, module->edges, error);
        buffer_append(&all, module->total, module->edges);
    }
    if (r == 0)
        r = publish(store, RESULTS_TOTAL, all.data, all.size, error);
    return r ?: publish(store, RESULTS_MANIFEST, manifest, strlen(manifest), error);
}

static void index_entry(void *context, const JournalEntry *entry) {
    *input_index_at(context, entry->sha256) = entry->hung_after;
}

static int prepare(Store *store, bool afresh, Error *error) {
    AUTO_FREE char *journal = results_path(&store->results, RESULTS_JOURNAL);
    int r = make_directory(store, RESULTS_OWN) ?: discard(store, NEW_DIRECTORY);

    if (afresh)
        results_forget_modules(&store->results);
    for (size_t i = 0; afresh && r == 0 && i < ARRAY_SIZE(contents); i++)
        r = discard(store, contents[i]);
    if (r == 0)
        r = make_directory(store, RESULTS_BUILD);
    if (r == 0)
        r = make_directory(store, RESULTS_BY_MODULE);
    if (r == 0 && store->per_input)
        r = make_directory(store, RESULTS_INPUTS);
    if (r == 0)
        r = journal_read(journal, index_entry, &store->known);
    return r < 0 ? error_set(error, r, "cannot write in %s: %m", store->results.path) : 0;
}

static int save_unseen(Store *store, int64_t unseen, Error *error) {
    AUTO_FREE char *text = unseen == ABSENT ? xstrdup("") : xasprintf("%" PRId64, unseen);
    store->results.unseen = unseen;
    return publish(store, RESULTS_UNSEEN, text, strlen(text), error);
}

static void note_start(const Module *module, const uint8_t *at_start) {
    for (size_t i = 0; i < module->edges; i++)
        if (at_start[i] != 0 && module->total[i] == 0)
            module->first[i] = RAN_AT_START;
}

int store_begin(Store *store, const Tables *tables, int64_t unseen, Error *error) {
    const bool afresh = !store_matches(store, tables) || !late_modules_match(store);
    const bool replaces = afresh && store->results.count > 0;
    const char *target = getenv("FUZZ") ?: "";
    int r = prepare(store, afresh, error);

    for (size_t i = 0; r == 0 && i < tables->count; i++) {
        const ElfImage *image = tables->items[i].image;
        Module *module = find_module(store, image);
        if (module)
            str_replace(&module->path, xstrdup(image->path));
        else
            r = add_module(store, image, false, error);
        if (r == 0)
            r = keep_copy(store, image, error);
        note_start(find_module(store, image), tables->items[i].at_start);
    }
    if (r == 0)
        r = save_unseen(store, unseen, error)
                ?: publish(store, RESULTS_TARGET, target, strlen(target), error);
    if (r == 0)
        r = save_totals(store, error);
    return r < 0 ? r : replaces;
}

bool store_claim(Store *store, const char *sha256, int64_t timeout) {
    int64_t *state = input_index_at(&store->known, sha256);
    AUTO_FREE char *table =
        *state == 0 && store->per_input ? xasprintf(RESULTS_INPUTS "/%s.cov", sha256) : NULL;
    const bool wanted = *state == 0 ? table && !exists(store, table) : *state < timeout;
    if (wanted)
        *state = CLAIMED;
    return wanted;
}

/* Copies of one module, loaded from several paths, share a table. */
static void append_counters(Buffer *all, const Module *module, const Tables *tables) {
    const EdgeTable *first = find_table(tables, module);
    buffer_append(all, first->counters, module->edges);
    uint8_t *merged = (uint8_t *) all->data + all->size - module->edges;
    for (const EdgeTable *table = first + 1; table < tables->items + tables->count; table++)
        if (is_image_of(module, table->image))
            for (size_t i = 0; i < module->edges; i++)
                merged[i] = MAX(merged[i], table->counters[i]);
}

static int write_input(const Store *store, const char *sha256, const Tables *tables, Error *error) {
    AUTO_FREE char *directory = xasprintf(RESULTS_INPUTS "/%s", sha256);
    AUTO_FREE char *joined = xasprintf("%s.cov", directory);
    CLEANUP(buffer_done) Buffer all = { 0 };
    int r = make_directory(store, NEW_DIRECTORY);

    for (size_t i = 0; r == 0 && i < store->results.count; i++) {
        const Module *module = &store->results.modules[i];
        if (!find_table(tables, module))
            continue;
        AUTO_FREE char *name = xasprintf(NEW_DIRECTORY "/%s", module->file);
        append_counters(&all, module, tables);
        r = write_file(store, name, all.data + all.size - module->edges, module->edges);
    }
    if (r == 0)
        r = move(store, NEW_DIRECTORY, directory);
    if (r == -ENOTEMPTY || r == -EEXIST)
        r = discard(store, directory) ?: move(store, NEW_DIRECTORY, directory);
    return r < 0 ? cannot_write(store, r, directory, error)
                 : publish(store, joined, all.data, all.size, error);
}

/* Most of a table is zeros, so it is checked eight bytes at a time. */
static void add_to_total(const Module *module, const uint8_t *counters, uint64_t input) {
    for (size_t at = 0; at < module->edges; at += sizeof(uint64_t)) {
        uint64_t word = 1;
        if (at + sizeof word <= module->edges)
            memcpy(&word, counters + at, sizeof word);
        for (size_t i = at; word != 0 && i < MIN(at + sizeof word, module->edges); i++)
            if (counters[i] != 0 && module->total[i] == 0) {
                module->total[i] = 1;
                module->first[i] = input;
            }
    }
}

static int add_late_module(Store *store, const ElfImage *image, Error *error) {
    int r = add_module(store, image, true, error);
    if (r == 0)
        r = keep_copy(store, image, error);
    if (r == 0)
        r = save_totals(store, error);
    return r;
}

int store_add(Store *store, const JournalEntry *entry, const Tables *tables, Error *error) {
    int r = 0;
    for (size_t i = 0; tables && r == 0 && i < tables->count; i++) {
        const ElfImage *image = tables->items[i].image;
        if (!find_module(store, image))
            r = add_late_module(store, image, error);
        add_to_total(find_module(store, image), tables->items[i].counters, input_key(entry->sha256));
    }
    if (r == 0 && tables && store->per_input)
        r = write_input(store, entry->sha256, tables, error);
    if (r == 0)
        journal_format(entry, &store->unsaved);
    return r;
}

int store_save(Store *store, Error *error) {
    AUTO_FREE char *journal = results_path(&store->results, RESULTS_JOURNAL);
    if (store->unsaved.size == 0)
        return 0;
    int r = save_totals(store, error);
    if (r == 0 && (r = journal_append(journal, &store->unsaved)) < 0)
        return cannot_write(store, r, RESULTS_JOURNAL, error);
    buffer_clear(&store->unsaved);
    return r;
}

void store_done(Store *store) {
    results_done(&store->results);
    input_index_done(&store->known);
    buffer_done(&store->unsaved);
    closep(&store->lock);
}
