/* jansson, with the conventions of all our JSON. Keys are literals; a value that is NULL or ABSENT
 * is left out, and reads back as that. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/quantity.h"
#include "base/strv.h"

#define AUTO_JSON CLEANUP(json_decrefp)

void json_put_text(json_t *object, const char *key, const char *text); /* any bytes; repairs UTF-8 */
void json_put_count(json_t *object, const char *key, int64_t count);
void json_put_time(json_t *object, const char *key, int64_t time);
void json_put_strv(json_t *object, const char *key, const Strv *strv); /* an array */
void json_put_env(json_t *object, const char *key, const Strv *env);   /* an object */

/* Sets "path", and "path_base64" too if it is not UTF-8. */
void json_put_path(json_t *object, const char *path);

/* A value of the wrong type or sign reads as a missing one. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_count(const json_t *object, const char *key);
int64_t json_get_time(const json_t *object, const char *key);
char *json_get_path(const json_t *object);

/* One line, without its newline, and in ASCII, so that it is safe on a terminal too. */
char *json_format(const json_t *value);

/* The same for an array of strings, and back. text may be NULL. */
char *json_format_strv(const Strv *strv);
void json_parse_strv(const char *text, Strv *strv);

/* An array of the objects in text, which has one on each line. Other lines are passed over. */
json_t *json_load_lines(const char *text);

/* Writes the line of json_format(). The caller flushes and checks the stream. */
void json_print(const json_t *value, FILE *out);
