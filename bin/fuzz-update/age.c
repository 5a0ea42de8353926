/* When each target was last built without a cache, and whether it is time again. */
#include "base/text.h"
#include "event/json.h"
#include "update.h"

/* A build may come this much early. Runs of a timer are never exactly a period apart, and one night a year is
 * an hour short. */
#define EARLY_MAX (3 * HOUR)

bool age_is_due(const SourceWork *work, const char *target) {
    const int64_t limit = work->source->rebuild_after;

    if (limit == 0 || work->update->missing)
        return false;
    AUTO_FREE char *path = target ? note_path(&work->update->config, work->source, target, NOTE_AGE) : NULL;
    AUTO_JSON json_t *record = path ? json_load_file(path, 0, NULL) : NULL;
    const int64_t then = json_get_time(record, "time");

    /* A time in the future was recorded by a wrong clock. */
    if (then == ABSENT || then > time_now() ||
        !streq(json_get_text(record, "source") ?: "", work->source->path))
        return true;
    return work->update->began - then >= limit - MIN(limit / 10, EARLY_MAX);
}

/* Ages run from one update's start to another's, so the time that builds take does not count. */
void age_reset(const SourceWork *work, const char *target) {
    AUTO_JSON json_t *record = must_have(json_object());

    json_put_text(record, "source", work->source->path);
    json_put_time(record, "time", work->update->began);
    AUTO_FREE char *text = json_format(record);
    note_write(work, target, NOTE_AGE, text, strlen(text));
}
