#include "timers.h"

#include <ctype.h>
#include <time.h>

#include "base/text.h"
#include "cron.h"
#include "digest/digest.h"
#include "process/child.h"

#define WHEN_FORM                                                                                            \
    "write cron's five fields, like \"0 2 * * *\", or an event of systemd.time(7), like \"Sat 02:00\""

/* Far above any real event, and far below the longest line of a unit file. */
enum {
    EVENT_TEXT_MAX = 1024
};

char *schedule_name(const Schedule *schedule) {
    char digest[SHA1_HEX_SIZE + 1];
    digest_sha1(schedule->when, strlen(schedule->when), digest);
    const char *prefix = schedule->update ? "update:" : "";
    return xasprintf("%s%s-%.12s", prefix, schedule->target ?: "", digest);
}

char *schedule_subject(const Schedule *schedule) {
    const char *prefix = schedule->update ? "the update of " : "";
    return xasprintf("%s%s", prefix, schedule->target ?: "all targets");
}

/* libsystemd does not read calendar events, so its tool is asked. That prints the next time in the
 * local zone and then, if the zone is another, in UTC. */
static int event_next(const char *event, int64_t *ret_time, Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer out = { 0 };
    strv_add_all(&argv, "systemd-analyze", "calendar", "--", event);
    const int r = child_capture(&argv, MINUTE, &out, NULL);
    if (r < 0)
        return error_set(error, r, "cannot run systemd-analyze: %m; schedules need systemd");
    if (r > 0)
        return error_set(error, -EINVAL, WHEN_FORM);

    *ret_time = ABSENT;
    for (char *rest = out.data, *line; (line = strsep(&rest, "\n"));) {
        struct tm tm = { 0 };
        if (strptime(line, " Next elapse: %a %F %T", &tm) || strptime(line, " (in UTC): %a %F %T", &tm))
            *ret_time = timegm(&tm) * SECOND;
    }
    return 0;
}

int timer_next(const Timer *timer, int64_t *ret_time, Error *error) {
    int64_t first = ABSENT, time;
    STRV_FOREACH (event, &timer->events) {
        const int r = event_next(event, &time, error);
        if (r < 0)
            return r;
        if (time != ABSENT && (first == ABSENT || time < first))
            first = time;
    }
    *ret_time = first;
    return 0;
}

static int events_read(const char *when, Strv *events, Error *error) {
    if (cron_is_meant(when))
        return cron_to_calendar(when, events, error);

    for (const char *at = when; *at; at++)
        if (at - when == EVENT_TEXT_MAX || !(isalnum((unsigned char) *at) || strchr(" *,.:/~@_+-", *at)))
            return error_set(error, -EINVAL, WHEN_FORM);
    int64_t next;
    const int r = event_next(when, &next, error);
    if (r == 0)
        strv_add(events, when);
    return r;
}

/* list holds the timers of the earlier entries. */
static Timer timer_make(const Schedule *schedule, const TimerList *list) {
    AUTO_FREE char *name = schedule_name(schedule), *subject = schedule_subject(schedule);
    Timer timer = { .schedule = schedule, .unit = xasprintf(TIMER_PREFIX "%s.timer", name) };
    Error error;

    const int r = events_read(schedule->when, &timer.events, &error);
    if (r == -EINVAL)
        timer.problem =
            xasprintf("%s: when cannot be '%.200s': %s", schedule->origin, schedule->when, error.message);
    else if (r < 0)
        timer.problem = xasprintf("%s: %s", schedule->origin, error.message);

    for (size_t i = 0; i < list->count && !timer.problem; i++)
        if (streq(list->items[i].unit, timer.unit))
            timer.problem = xasprintf("%s: %s already starts %s at these times; remove one of the two",
                                      schedule->origin, list->items[i].schedule->origin, subject);
    return timer;
}

TimerList timer_list(const Config *config) {
    TimerList list = { .items = xcalloc(config->schedule_count + 1, sizeof(Timer)) };
    for (; list.count < config->schedule_count; list.count++)
        list.items[list.count] = timer_make(&config->schedules[list.count], &list);
    return list;
}

void timer_list_done(TimerList *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].unit);
        strv_done(&list->items[i].events);
        free(list->items[i].problem);
    }
    free(list->items);
    *list = (TimerList){ 0 };
}
