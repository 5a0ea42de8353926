/* Reads a map of fuzzpipe.yaml into a struct, by a table of its keys. */
#pragma once

#include "config/settings.h"
#include "yaml/node.h"

/* Reads value, which is never null, into field. */
typedef int KeyReader(const char *key, const Node *value, void *field, Error *error);

/* A table ends with a row that has no name. */
typedef struct Key {
    const char *name;
    KeyReader *read;
    size_t offset; /* of the field; 0 gives read the whole struct */
} Key;

/* Reads the map called section into object. With settings, it takes their keys as well. Letter case
 * does not matter, a key without a value counts as not given, and an unknown one is an error. */
int keys_read(const char *section, const Node *map, const Key *keys, void *object, Settings *settings,
              Error *error);

bool keys_have(const Key *keys, const char *name);

/* For a KeyReader of a number. kind, min and form are as in a Setting. */
int key_read_number(const char *key, const Node *value, SettingKind kind, int64_t min, const char *form,
                    int64_t *field, Error *error);

KeyReader key_read_env;     /* Settings: only their env */
KeyReader key_read_switch;  /* int64_t: 0 or 1 */
KeyReader key_read_path;    /* char *: absolute, from the file's directory */
KeyReader key_read_paths;   /* Strv: one such path, or a list */
KeyReader key_read_texts;   /* Strv: one text, or a list */
KeyReader key_read_text;    /* char *: not empty */
KeyReader key_read_words;   /* Strv: a command, as a list or a string */
KeyReader key_read_command; /* the same, where a program with a slash is read as a path */
