/* Which artifacts a bug keeps. Two faults may have one signature. Once the first is fixed, only an input of
 * the second can show that it is still there. So a bug keeps the artifacts that differ most: first in where
 * exactly they fail, and then in their first bytes. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "triaged.h"

enum {
    START_SIZE = 32
};

static char *likeness_of(const Crash *crash, int64_t example_id, const char *site) {
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, crash->path);
    unsigned char start[START_SIZE];
    const ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start);
    Buffer text = { 0 };

    buffer_printf(&text, "%" PRId64 " %s", example_id, site);
    for (ssize_t i = 0; i < size; i++)
        buffer_printf(&text, " %02x", start[i]);
    return buffer_take(&text);
}

static size_t common_words(const char *a, const char *b) {
    size_t words = 0;
    for (; *a != '\0' && *a == *b; a++, b++)
        words += *a == ' ';
    /* The last word has no space after it, so count it if the texts are equal. */
    return words + (*a == *b);
}

static int compare_likenesses(const void *a, const void *b) {
    return strcmp(((const Crash *) a)->likeness, ((const Crash *) b)->likeness);
}

/* The index of the newer of the two that are most alike. Once sorted, those are neighbours. */
static size_t least_needed(const Crash *sorted, size_t count) {
    size_t found = 0, most = 0;
    for (size_t i = 1; i < count; i++) {
        const size_t common = common_words(sorted[i - 1].likeness, sorted[i].likeness);
        const size_t newer = sorted[i].id > sorted[i - 1].id ? i : i - 1;
        if (i == 1 || common > most || (common == most && sorted[newer].id > sorted[found].id)) {
            most = common;
            found = newer;
        }
    }
    return found;
}

int crash_keep(const Triage *triage, const Crash *crash, Triaged triaged, const char *site) {
    AUTO_FREE char *likeness = likeness_of(crash, triaged.example_id, site);
    CLEANUP(crash_list_done) CrashList kept = { 0 };
    Db *db = triage->daemon.db;

    triaged.likeness = likeness;
    const int r =
        queue_finish(db, crash->id, &triaged) ?: crash_list_likenesses(db, triaged.example_id, &kept);
    if (r < 0 || kept.count == 0 || (int64_t) kept.count <= triage->daemon.config.disk_duplicates)
        return r;
    qsort(kept.items, kept.count, sizeof *kept.items, compare_likenesses);
    return crash_set_surplus(db, kept.items[least_needed(kept.items, kept.count)].id);
}
