#include "event/edges.h"

const char *const edges_caveat_names[EDGES_CAVEAT_COUNT + 1] = {
    [EDGES_NO_CAVEAT] = "",
    [EDGES_UNCOUNTED] = "uncounted",
    [EDGES_MAY_BE_INFLATED] = "may_be_inflated",
};
