/* How a campaign runs. The same keys stand under defaults:, under a target, on the command line
 * and in a campaign's row; each of those gives some, and later ones lie over earlier ones. */
#pragma once

#include "base/error.h"
#include "base/quantity.h"
#include "base/strv.h"

/* A number that was not given is ABSENT. Switches are 0 or 1. */
typedef struct Settings {
    int64_t millicores; /* cpus */
    int64_t memory;     /* bytes */
    int64_t priority;   /* 1 to 10; 10 goes first */
    int64_t retries;
    int64_t keep_going;
    int64_t network;
    int64_t sandbox;      /* whether a native engine is confined */
    int64_t duration;     /* microseconds; the default is ABSENT, for no end */
    int64_t slice;        /* microseconds; 0, or the default of ABSENT, for none */
    int64_t tasks;        /* processes and threads */
    int64_t report_every; /* microseconds without a status line until a restart; 0 for never */
    int64_t stall;        /* microseconds without use of a CPU until a restart; 0 for never */
    char *variant;        /* the only variant that fuzzes, or NULL for any */
    Strv env;
} Settings;

typedef enum SettingKind {
    SETTING_COUNT,
    SETTING_SWITCH,
    SETTING_CPUS,
    SETTING_SIZE,
    SETTING_DURATION,
} SettingKind;

/* One of the numbers above. A new one needs its field, and a row in settings.c. */
typedef struct Setting {
    const char *key;
    const char *json_key;
    size_t offset;
    SettingKind kind;
    int64_t min, max, preset;
    const char *form; /* ends "write ..." in a message */
} Setting;

/* Ends with a row that has no key. */
extern const Setting setting_table[];

int64_t settings_get(const Settings *settings, const Setting *setting);

/* Reads text by the setting's kind and range. The error names no place. */
int setting_parse(const Setting *setting, const char *text, int64_t *ret_value, Error *error);

/* Settings with nothing given, and with the built-in defaults. */
Settings settings_empty(void);
Settings settings_defaults(void);

/* Adds the keys that settings_set() takes. */
void settings_keys(Strv *keys);

/* Reads one setting, such as "memory" and "2G"; for "env", value is one NAME=VALUE.
 * -ENOENT for an unknown key. The error names the key, the value and the right form, but no place. */
int settings_set(Settings *settings, const char *key, const char *value, Error *error);

/* Copies what over gives into settings. Environments merge by name. */
void settings_overlay(Settings *settings, const Settings *over);

void settings_done(Settings *settings);
