/* The timers that the entries of schedules: stand for. */
#pragma once

#include "config/config.h"

/* A timer is TIMER_PREFIX, its schedule's name and ".timer". It starts the service of that name,
 * or for an update one that may change the projects' folders. */
#define TIMER_PREFIX "fuzzpipe-schedules@"
#define UPDATE_PREFIX "fuzzpipe-update@"

typedef struct Timer {
    const Schedule *schedule;
    char *unit;
    Strv events;   /* for OnCalendar=: valid, and with no character that is special in a unit file */
    char *problem; /* why there can be no such timer, with the place and the remedy; or NULL */
} Timer;

typedef struct TimerList {
    Timer *items;
    size_t count;
} TimerList;

/* The target and a digest of the key when:. systemd remembers the last run by this name, which stays the
 * same when any other key is edited. */
char *schedule_name(const Schedule *schedule);

/* What it starts, in words. */
char *schedule_subject(const Schedule *schedule);

/* One for each entry, in order. Borrows config. */
TimerList timer_list(const Config *config);
void timer_list_done(TimerList *list);

/* When the timer next elapses, as systemd reckons it, or ABSENT for never. */
int timer_next(const Timer *timer, int64_t *ret_time, Error *error);
