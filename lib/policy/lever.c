#include "policy/lever.h"

const char *const lever_names[LEVER_COUNT + 1] = {
    [LEVER_ENGINE] = "engine",
    [LEVER_EDGES_ONLY] = "edges-only",
    [LEVER_VALUE_PROFILE] = "value-profile",
    [LEVER_NEWEST_FIRST] = "newest-first",
    [LEVER_DICTIONARY] = "dictionary",
};
