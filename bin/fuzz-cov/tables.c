#include "tables.h"

#include <sys/uio.h>

#include "base/file.h"
#include "base/list.h"
#include "base/quantity.h"
#include "base/text.h"
#include "guards.h"

typedef struct ImageEntry {
    char *file;      /* its device, inode and path, as /proc has them */
    ElfImage *image; /* NULL for what has no table */
} ImageEntry;

int memory_read(int memory, uint64_t address, void *data, size_t size) {
    return pread(memory, data, size, (off_t) address) == (ssize_t) size ? 0 : -EFAULT;
}

int memory_write(pid_t pid, int memory, uint64_t address, const void *data, size_t size) {
    ssize_t written = pwrite(memory, data, size, (off_t) address);
    if (written < 0 && errno == EBADF) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address of the other process */
        const struct iovec theirs = { (void *) (uintptr_t) address, size }, ours = { (void *) data, size };
        written = process_vm_writev(pid, &ours, 1, &theirs, 1, 0);
    }
    return written < 0 ? negative_errno() : written == (ssize_t) size ? 0 : -EFAULT;
}

static size_t clang_edges(const ElfImage *image) {
    return image->edges - image->go_edges;
}

static int read_counters(const EdgeTable *table, int memory, uint8_t *counters) {
    const ElfImage *image = table->image;
    return memory_read(memory, image->table + table->bias, counters, clang_edges(image))
               ?: memory_read(memory, image->go_table + table->bias, counters + clang_edges(image),
                              image->go_edges);
}

/* NULL if the file has no sancov table or cannot be read, as when it has been deleted. */
static ElfImage *find_image(ImageCache *images, const char *file) {
    for (size_t i = 0; i < images->count; i++)
        if (streq(images->items[i].file, file))
            return images->items[i].image;

    CLEANUP(elf_image_freep) ElfImage *image = NULL;
    Error ignored;
    const bool has_table = elf_image_read(strchr(file, '/'), &image, &ignored) == 0 && image->edges > 0;
    images->items = xreallocarray(images->items, images->count + 1, sizeof *images->items);
    images->items[images->count] = (ImageEntry){ xstrdup(file), has_table ? TAKE(image) : NULL };
    return images->items[images->count++].image;
}

static int read_places(ElfImage *image, int memory, uint64_t bias) {
    AUTO_FREE EdgePlace *places = xcalloc(image->edges, sizeof *places);
    const int r = memory_read(memory, image->pc_table + bias, places, clang_edges(image) * sizeof *places);
    if (r < 0)
        return r;
    /* The compiler may have deleted the block, or another module's function may stand in for it. */
    for (EdgePlace *place = places; place < places + clang_edges(image); place++) {
        const uint64_t address = place->address - bias;
        place->address = address >= image->start && address < image->end ? address : 0;
    }
    image->places = TAKE(places);
    return 0;
}

static int add_table(Tables *tables, int memory, ElfImage *image, uint64_t bias) {
    for (size_t i = 0; i < tables->count; i++)
        if (tables->items[i].image == image && tables->items[i].bias == bias)
            return 0;

    tables->items = xreallocarray(tables->items, tables->count + 1, sizeof *tables->items);
    EdgeTable *table = &tables->items[tables->count++];
    *table = (EdgeTable){ .image = image,
                          .bias = bias,
                          .counters = xcalloc(image->edges, 1),
                          .baseline = xcalloc(image->edges, 1),
                          .at_start = xcalloc(image->edges, 1) };
    const int r = image->pc_table && !image->places ? read_places(image, memory, bias) : 0;
    if (image->has_guards) {
        image->places = image->places ?: guards_find_places(image);
        table->guards = xcalloc(image->edges, sizeof(Guard));
        return r ?: memory_read(memory, image->table + bias, table->guards, image->edges * sizeof(Guard));
    }
    return r;
}

/* AFL++ numbers the guards that it uses. afl-clang-lto leaves a table of them, and counts without it. */
static bool is_wanted(const Tables *tables, int memory, const ElfImage *image, uint64_t bias) {
    Guard first = 0;

    if (image->has_guards != tables->of_guards)
        return false;
    return !image->has_guards || memory_read(memory, image->table + bias, &first, sizeof first) < 0 ||
           first != 0;
}

/* A line of maps is "START-END MODE OFFSET DEVICE INODE PATH". Returns what follows the nth blank. */
static const char *field(const char *line, int nth) {
    for (; nth > 0 && strchr(line, ' '); nth--)
        line = strchr(line, ' ') + 1;
    return line;
}

/* A module is a run of mappings of one file, of which one is executable. */
int tables_find(Tables *tables, pid_t pid, int memory, ImageCache *images, Error *error) {
    AUTO_FREE char *path = xasprintf("/proc/%d/maps", pid);
    CLEANUP(buffer_done) Buffer maps = { 0 };
    const char *last_file = "";
    uint64_t start = 0;

    int r = file_read(path, 64 * MIB, &maps);
    for (char *rest = maps.data; r == 0 && rest;) {
        const char *line = strsep(&rest, "\n"), *file = field(line, 3);
        if (!strchr(file, '/'))
            continue;
        if (!streq(file, last_file))
            start = strtoull(line, NULL, 16);
        last_file = file;
        ElfImage *image = field(line, 1)[2] == 'x' ? find_image(images, file) : NULL;
        if (image && is_wanted(tables, memory, image, start - image->start))
            r = add_table(tables, memory, image, start - image->start);
    }
    return r < 0 ? error_set(error, r, "cannot read the memory of process %d: %m", pid) : 0;
}

void tables_read(Tables *tables, int memory, bool at_start) {
    LIST_FOREACH (table, tables) {
        if (read_counters(table, memory, table->counters) < 0)
            memset(table->counters, 0, table->image->edges);
        if (at_start)
            memcpy(table->baseline, table->counters, table->image->edges);
    }
}

size_t tables_gather(Tables *tables, const uint8_t *map, size_t size, bool at_start) {
    size_t last = 0;
    for (EdgeTable *table = tables->items; table && table < tables->items + tables->count; table++)
        for (size_t i = 0; i < table->image->edges; i++) {
            const size_t at = table->guards[i] < size ? table->guards[i] : 0;
            (at_start ? table->baseline : table->counters)[i] = at > 0 ? map[at] : 0;
            last = MAX(last, at);
        }
    return last + 1;
}

void tables_note_start(const Tables *tables) {
    LIST_FOREACH (table, tables)
        for (size_t i = 0; i < table->image->edges; i++)
            table->at_start[i] |= table->counters[i] | table->baseline[i];
}

void tables_rewind(const Tables *tables, pid_t pid, int memory) {
    for (const EdgeTable *table = tables->items; table && table < tables->items + tables->count; table++)
        if (memcmp(table->baseline, table->counters, clang_edges(table->image)) != 0)
            (void) memory_write(pid, memory, table->image->table + table->bias, table->baseline,
                                clang_edges(table->image));
}

void tables_done(Tables *tables) {
    for (size_t i = 0; i < tables->count; i++) {
        free(tables->items[i].counters);
        free(tables->items[i].baseline);
        free(tables->items[i].at_start);
        free(tables->items[i].guards);
    }
    free(tables->items);
    *tables = (Tables){ 0 };
}

void image_cache_done(ImageCache *images) {
    for (size_t i = 0; i < images->count; i++) {
        free(images->items[i].file);
        elf_image_freep(&images->items[i].image);
    }
    free(images->items);
}
