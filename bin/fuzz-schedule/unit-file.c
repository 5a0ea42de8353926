#include "unit-file.h"

#include "base/file.h"
#include "base/path.h"

#define WANTS "timers.target.wants"

int unit_file_write(const Timer *timer, const char *dir) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *name = schedule_name(timer->schedule), *subject = schedule_subject(timer->schedule);

    buffer_printf(&text,
                  "# Written by fuzz-schedule from schedules: in fuzzpipe.yaml.\n"
                  "[Unit]\n"
                  "Description=Fuzzing schedule for %s\n"
                  "Documentation=man:fuzz-schedule(8)\n"
                  "\n"
                  "[Timer]\n"
                  "Persistent=yes\n"
                  "AccuracySec=1s\n",
                  subject);
    if (timer->schedule->update)
        buffer_printf(&text, "Unit=" UPDATE_PREFIX "%s.service\n", name);
    STRV_FOREACH (event, &timer->events)
        buffer_printf(&text, "OnCalendar=%s\n", event);

    AUTO_FREE char *path = path_join(dir, timer->unit);
    AUTO_FREE char *wants = path_join(dir, WANTS);
    AUTO_FREE char *link = path_join(wants, timer->unit);
    AUTO_FREE char *content = xasprintf("../%s", timer->unit);
    const int r = directory_make(wants, 0755) ?: file_replace(path, text.data, text.size, 0644);
    if (r < 0)
        return r;
    return symlink(content, link) < 0 && errno != EEXIST ? negative_errno() : 0;
}

void unit_file_remove(const char *unit, const char *dir) {
    AUTO_FREE char *path = path_join(dir, unit);
    AUTO_FREE char *link = xasprintf("%s/" WANTS "/%s", dir, unit);
    (void) unlink(link);
    (void) unlink(path);
}
