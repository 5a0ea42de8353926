/* Shares unreached blocks out among the ways that lead into them. */
#pragma once

#include "flow.h"
#include "unreached.h"

/* A block at which a region begins. */
typedef struct Entrance {
    uint32_t block;
    Region region; /* share_out() adds the counts */
} Entrance;

typedef LIST_OF(Entrance) EntranceList;

/* taken says which blocks have run or are in a region, and is brought up to date. An entrance whose block is
 * taken gets nothing. With whole_routines, a region also has those blocks of its routines to which only an
 * exception leads. */
void share_out(const Flow *flow, bool *taken, EntranceList *entrances, bool whole_routines);
