/* Numbers as people write and read them. The parsers take the whole of text, ignore letter case,
 * and return 0, -EINVAL or -ERANGE. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

/* Stands for a quantity that nobody has given. No real one is negative. */
#define ABSENT INT64_C(-1)

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

int parse_integer(const char *text, int64_t min, int64_t max, int64_t *ret_value);
int parse_boolean(const char *text, bool *ret_value);      /* true, yes, on, 1, and their opposites */
int parse_duration(const char *text, int64_t *ret_usec);   /* 90, 90s, 1h30m, 1.5d, 250ms */
int parse_size(const char *text, int64_t *ret_bytes);      /* 4096, 512M, 2G, 2GiB: powers of 1024 */
int parse_cpus(const char *text, int64_t *ret_millicores); /* 2, 0.5 */

/* Each gives "-" for ABSENT. */
ShortText format_count(int64_t count);   /* 950, 12.3k, 4.5M */
ShortText format_size(int64_t bytes);    /* 512B, 1.5G */
ShortText format_duration(int64_t usec); /* 45s, 1h30m, 2d4h */
ShortText format_span(int64_t usec);     /* the same, but 500ms and not 0s */

/* A commit's first twelve digits, and what follows the last, such as "-dirty". "-" for NULL. */
ShortText format_revision(const char *revision);
