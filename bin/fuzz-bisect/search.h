/* Which commit of a line to try next. A line is a commit, its first parent, that one's, and so on. It has a
 * turn: the newer commits lie after that, and the older ones before it. These functions only decide. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum Side {
    SIDE_UNTRIED,
    SIDE_AFTER,
    SIDE_BEFORE,
    SIDE_UNKNOWN, /* it does not build, or fails in another way */
} Side;

typedef struct Place {
    Side side;
    bool is_built; /* so it costs only a replay */
    bool is_hint;  /* it is thought to lie next to the turn */
    int suspicion; /* how likely its change is to have touched the bug; 0 if it is not */
} Place;

/* Newest first. The first is known to lie after the turn. */
typedef struct Line {
    Place *places;
    size_t count;
} Line;

typedef struct Bounds {
    size_t after;  /* the oldest of those after the turn that are newer than before */
    size_t before; /* the newest of those before it; the count if there is none */
} Bounds;

/* The next two give this when they are done. */
#define SEARCH_DONE ((size_t) 0)

Bounds search_bounds(const Line *line);

/* The commit that narrows the bounds most. */
size_t search_narrow(const Line *line);

/* A bug may have come, gone and come again, and only the last turn is the answer. Between two suspects it is
 * taken to stay as it is. This gives a commit from the longest such stretch, newer than the bounds, that has
 * had no verdict. Only suspects with at least that suspicion count. */
size_t search_doubt(const Line *line, int suspicion);
