#include "manager/service.h"

#include <limits.h>
#include <stdio.h>
#include <systemd/sd-daemon.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

#define ALIVE_INTERVAL (10 * SECOND)

/* The address is in the environment only during the call, so that our children do not speak in our name. */
static void tell(const char *state) {
    static char address[PATH_MAX];

    if (getenv("NOTIFY_SOCKET"))
        (void) snprintf(address, sizeof address, "%s", getenv("NOTIFY_SOCKET"));
    if (address[0] != '\0' && setenv("NOTIFY_SOCKET", address, true) == 0)
        (void) sd_notify(true, state);
}

bool service_is_watched(void) {
    return sd_watchdog_enabled(false, NULL) > 0;
}

void service_report_alive(void) {
    static int64_t next;

    if (time_monotonic() >= next) {
        tell("READY=1\nWATCHDOG=1");
        next = time_monotonic() + ALIVE_INTERVAL;
    }
}

void service_complain(const char *message) {
    AUTO_FREE char *line = text_printable(message ?: "");
    AUTO_FREE char *state = xasprintf("ERRNO=%d\nSTATUS=%s", message ? EAGAIN : 0, line);
    tell(state);
}
