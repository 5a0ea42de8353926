/* What a reader must know about an engine's count of edges. The fork mode of some versions of libFuzzer
 * adds features to that count. */
#pragma once

typedef enum EdgesCaveat {
    EDGES_NO_CAVEAT,
    EDGES_UNCOUNTED,       /* there is no count, since fork mode's might be false */
    EDGES_MAY_BE_INFLATED, /* the count is fork mode's, and was stored unchecked by an earlier fuzzpipe */
    EDGES_CAVEAT_COUNT,
} EdgesCaveat;

/* The values of the key edges_caveat, ending with NULL. The first is empty. */
extern const char *const edges_caveat_names[EDGES_CAVEAT_COUNT + 1];
