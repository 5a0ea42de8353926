/* How to talk to a differential fuzzer: the variable that chooses its modules, and the forms of what it
 * prints. A dialect is a list of KEY=VALUE. A key that it lacks has the value that suits bitcoinfuzz, so { 0
 * } is bitcoinfuzz's dialect. fuzzpipe-differential(7) explains the keys. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#define DIALECT_USUAL_VARIABLE "MODULES"

enum {
    MODULES_MAX = 64,
    MODULE_NAME_SIZE_MAX = 64,
};

typedef enum DialectKey {
    DIALECT_VARIABLE,
    DIALECT_LOG,
    DIALECT_MODULES,
    /* The rest are regular expressions. */
    DIALECT_COMPILED,
    DIALECT_LOADED,
    DIALECT_ANSWER,
    DIALECT_MISMATCH,
    DIALECT_KEY_COUNT,
} DialectKey;

extern const char *const dialect_keys[DIALECT_KEY_COUNT];

/* When a replay asks each module alone. */
typedef enum Ask {
    ASK_ON_MISMATCH,
    ASK_NEVER,
    ASK_ALWAYS,
    ASK_COUNT,
} Ask;

extern const char *const ask_names[ASK_COUNT];

/* Checks a value and stores it. The error names the key and the right form, but no place. */
int dialect_set(Strv *dialect, const char *key, const char *value, Error *error);

/* NULL if it is not given and has no default. dialect may be NULL. */
const char *dialect_get(const Strv *dialect, DialectKey key);

/* Adds the options that give fuzz-triage the dialect. */
void dialect_forward(const Strv *dialect, Strv *argv);

/* Adds the words of a list such as "A, B", each once. list may be NULL. */
void module_list_split(const char *list, Strv *words);
