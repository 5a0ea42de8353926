/* Shows the schedules, and all that is known to stand in their way. */
#include <systemd/sd-daemon.h>
#include <time.h>

#include "cli/table.h"
#include "event/json.h"
#include "systemctl.h"
#include "target/target.h"
#include "timers.h"
#include "verbs.h"

/* Returns the next run or ABSENT, and notes any problem in timer. The generator does not look for
 * targets: their sources may be mounted later, and they may come and go with no edit of ours. */
static int64_t timer_examine(Timer *timer, const Config *config) {
    const Schedule *schedule = timer->schedule;
    CLEANUP(target_done) Target target = { 0 };
    int64_t next = ABSENT;
    Error error;

    if (timer->problem)
        return ABSENT;
    if (timer_next(timer, &next, &error) < 0 ||
        (!schedule->update && target_find(config, schedule->target, &target, &error) < 0))
        timer->problem = xasprintf("%s: %s", schedule->origin, error.message);
    else if (target.problem)
        timer->problem = xasprintf("%s: %s cannot run: %s", schedule->origin, target.name, target.problem);
    return next;
}

static void print_json(const Timer *timer, int64_t next) {
    AUTO_JSON json_t *object = must_have(json_object());
    json_put_text(object, "target", timer->schedule->target);
    (void) json_object_set_new(object, "update", json_boolean(timer->schedule->update));
    json_put_text(object, "when", timer->schedule->when);
    json_put_time(object, "next_run", next);
    json_put_strv(object, "on_calendar", &timer->events);
    json_put_text(object, "timer", timer->unit);
    json_put_text(object, "origin", timer->schedule->origin);
    json_put_text(object, "problem", timer->problem);
    json_print(object, stdout);
}

static void add_row(Table *table, const Timer *timer, int64_t next) {
    const time_t seconds = next / SECOND;
    AUTO_FREE char *subject = schedule_subject(timer->schedule);
    char local[64] = "never";
    struct tm tm;

    if (next != ABSENT && localtime_r(&seconds, &tm))
        (void) strftime(local, sizeof local, "%a %F %T %Z", &tm);
    table_add(table, subject);
    table_add(table, timer->schedule->when);
    table_add(table, format_duration(timer->schedule->settings.duration).text);
    table_add(table, timer->problem ? "problem" : local);
}

/* The next run is worked out from the file, and comes true only if the timer is running. */
static void warn_if_idle(const TimerList *timers, Scope scope) {
    CLEANUP(strv_done) Strv active = { 0 };
    Error error;

    if (sd_booted() <= 0 || systemctl_timers(scope, "active", &active, &error) < 0) {
        log_warning("no service manager answers, so these schedules may not run; they need systemd");
        return;
    }
    for (const Timer *timer = timers->items; timer < timers->items + timers->count; timer++)
        if (!timer->problem && !strv_contains(&active, timer->unit))
            log_warning("%s: the timer is not running; run 'systemctl %srestart fuzzpipe-schedules'",
                        timer->schedule->origin, scope == SCOPE_USER ? "--user " : "");
}

int verb_list(const Options *options) {
    CLEANUP(config_done) Config config = { 0 };
    int status = cli_config_load(&options->config, &config);
    if (status != EXIT_SUCCESS)
        return status;
    if (config.schedule_count == 0) {
        log_info("there are no schedules; add schedules: to %s", config.path);
        return EXIT_SUCCESS;
    }

    CLEANUP(timer_list_done) TimerList timers = timer_list(&config);
    CLEANUP(table_done) Table table = table_new("TARGET WHEN FOR NEXT");
    for (Timer *timer = timers.items; timer < timers.items + timers.count; timer++) {
        const int64_t next = timer_examine(timer, &config);
        if (options->json)
            print_json(timer, next);
        else
            add_row(&table, timer, next);
        if (timer->problem)
            status = cli_fail(EXIT_CONFIG, "%s", timer->problem);
    }
    if (!options->json)
        table_print(&table);

    /* A file that the user has named is not the one that systemd's timers come from. */
    if (!options->config.path && !getenv("FUZZPIPE_CONFIG"))
        warn_if_idle(&timers, config.scope);
    return status;
}
