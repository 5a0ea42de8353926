/* What a daemon tells the systemd that has started it. Without one, these do nothing. */
#pragma once

#include <stdbool.h>

/* Whether our unit has a watchdog. It then wants us to outlast what is wrong, and not to exit. */
bool service_is_watched(void);

/* We are ready, and not stuck. Call it at each turn of the main loop. */
void service_report_alive(void);

/* What keeps us from working, which 'systemctl status' and 'fuzzctl status' show; NULL once nothing does. */
void service_complain(const char *message);
