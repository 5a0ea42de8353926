/* What the daemons that work through the database have in common: a bell, signals, and a configuration that
 * follows its file. */
#pragma once

#include "config/config.h"
#include "db/db.h"

typedef struct Daemon {
    ConfigChoice choice;
    bool needs_only_directories; /* so a broken file does not keep it from starting; see config/recall.h */
    Config config;
    Db *db;
    int signals;
    int bell;
    int64_t config_changed_at;
    bool stopping; /* a signal has asked for it, or it has failed */
    bool failed;   /* the database has rejected a statement */
    bool moved;    /* the directories are others, or were emptied or repaired: a new process must take over */
    const char *bell_name;
    Error rejection; /* why it has failed */
} Daemon;

#define DAEMON_INIT                                                                                          \
    { .signals = -1, .bell = -1, .config_changed_at = ABSENT }

/* The caller has loaded the configuration. bell may be NULL. */
int daemon_open(Daemon *daemon, DbAccess access, const char *bell, Error *error);
void daemon_done(Daemon *daemon);

/* Until a signal, the bell, a readable fd (which may be -1), or the monotonic deadline. It also tells the
 * watchdog that we are alive, and notices if the database or the bell is gone. */
void daemon_sleep(Daemon *daemon, int fd, int64_t deadline);

/* Reads the configuration again if its file has changed, and returns whether there is a new one. A broken
 * file is reported as an error once, and the last good configuration stays. */
int daemon_reload(Daemon *daemon, Error *error);

/* Whether some daemon listens at that bell. */
bool daemon_is_up(const Daemon *daemon, const char *bell);

/* Whether a campaign is live, or a unit is about to make one. */
bool daemon_sees_campaigns(const Daemon *daemon);
