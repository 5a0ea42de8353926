/* A build's claim on the budget. It is a locked file, and so ends with its holder. */
#pragma once

#include <stdint.h>

/* Returns the descriptor that holds the claim, or a negative errno. */
int building_claim(const char *state, int64_t millicores);
void building_release(const char *state, int *fd);

/* The millicores that are claimed; 0 for none. */
int64_t building_millicores(const char *state);
