/* What docker, Compose, kubectl and journalctl put in front of a line. Prefixes nest, as when the
 * journal holds the output of "docker compose up --timestamps". */
#pragma once

#include "lines/line.h"

/* The kinds of prefix. A set of these bits says which ones a stream has. */
typedef enum Prefix {
    PREFIX_JSON_FILE = 1 << 0,    /* {"log":"...","time":"..."}, which the reader unwraps */
    PREFIX_JOURNAL_TIME = 1 << 1, /* Jan 31 08:15:00 */
    PREFIX_OUTER_TIME = 1 << 2,   /* 2026-01-31T08:15:00.25Z */
    PREFIX_JOURNAL_NAME = 1 << 3, /* host program[pid]: */
    PREFIX_KUBECTL = 1 << 4,      /* [pod/name/container] */
    PREFIX_COMPOSE = 1 << 5,      /* service-1  | */
    PREFIX_INNER_TIME = 1 << 6,
    PREFIXES_NAMING = PREFIX_JOURNAL_NAME | PREFIX_KUBECTL | PREFIX_COMPOSE,
    PREFIXES_ALL = (1 << 7) - 1,
} Prefix;

enum {
    PREFIX_KEY_MAX = 320 /* a pod's name and a container's */
};

typedef struct Prefixes {
    unsigned found;
    Span key;  /* tells this writer from the others in the stream; empty if no prefix names one */
    Span name; /* the part of key by which people know it */
} Prefixes;

/* The last date that was converted, since that costs more than all the rest of a line. Start it as { 0 }. */
typedef struct DateCache {
    char text[32];
    int64_t time;
} DateCache;

/* Removes from line's text whichever of the allowed prefixes it has. If one holds a time, that becomes the
 * line's time. On entry the line's time must be the present, which gives the year for a date that has
 * none. */
Prefixes prefixes_take(LogLine *line, unsigned allowed, DateCache *cache);

/* Consumes an RFC 3339 time. */
bool timestamp_take(Span *text, DateCache *cache, Moment *ret_moment);
