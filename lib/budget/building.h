/* A build's claim on the budget's CPUs. It is a locked file, so it ends when its process does. */
#pragma once

#include <stdint.h>

/* Returns the descriptor that holds the claim, or a negative errno: -EWOULDBLOCK while another is held. */
int building_claim(const char *state, int64_t millicores);
void building_release(const char *state, int *fd);

/* The millicores that are claimed; 0 for none. */
int64_t building_millicores(const char *state);
