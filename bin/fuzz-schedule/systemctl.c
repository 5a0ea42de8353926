#include "systemctl.h"

#include <string.h>

#include "process/child.h"
#include "timers.h"

/* Above the 90 seconds that the manager gives its generators. */
#define SYSTEMCTL_TIMEOUT (5 * MINUTE)

static const char all_timers[] = TIMER_PREFIX "*.timer";

static int systemctl(Scope scope, const Strv *arguments, Buffer *out, Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer err = { 0 };
    strv_add_all(&argv, "systemctl", scope == SCOPE_USER ? "--user" : "--system");
    strv_extend(&argv, arguments);

    const int r = child_capture(&argv, SYSTEMCTL_TIMEOUT, out, &err);
    if (r < 0)
        return error_set(error, r, "cannot run systemctl: %m; schedules need systemd");
    if (r > 0)
        return error_set(error, -EIO, "systemctl %s %s: %.*s", argv.items[1], argv.items[2],
                         (int) strcspn(buffer_text(&err), "\n"), buffer_text(&err));
    return 0;
}

int systemctl_timers(Scope scope, const char *states, Strv *units, Error *error) {
    CLEANUP(strv_done) Strv arguments = { 0 };
    CLEANUP(buffer_done) Buffer out = { 0 };
    strv_add_all(&arguments, "list-units", "--all", "--full", "--plain", "--no-legend", "--state", states,
                 all_timers);
    const int r = systemctl(scope, &arguments, &out, error);
    for (char *rest = out.data, *line; (line = strsep(&rest, "\n")) && line[0] != '\0';)
        strv_add(units, strsep(&line, " "));
    return r;
}

int systemctl_do(Scope scope, const char *command, const char *option, const Strv *units, Error *error) {
    CLEANUP(strv_done) Strv arguments = { 0 };
    if (units && units->count == 0)
        return 0;
    strv_add_all(&arguments, command, option);
    if (units)
        strv_extend(&arguments, units);
    return systemctl(scope, &arguments, NULL, error);
}

int systemctl_forget_failed(Scope scope, Error *error) {
    return systemctl_do(scope, "reset-failed", all_timers, NULL, error);
}
