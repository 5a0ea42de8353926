/* Answers on stdout. */
#pragma once

#include "event/json.h"

/* Prints the object on one line, and frees it. */
void output_json(json_t *object);

/* Prints a line, made safe for a terminal, since it may hold a target's text. */
void output_line(const char *format, ...) PRINTF(1, 2);

/* A target's own text, such as a report, each line after indent. Tabs stay tabs. */
void output_foreign(const char *indent, const char *text);

/* The local time, to the second; "-" for ABSENT. */
ShortText output_time(int64_t time);

/* In full; "-" for ABSENT. */
ShortText output_number(int64_t number);
