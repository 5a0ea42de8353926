/* A bell is a FIFO through which any process wakes a daemon, which then reads the database again. A ring
 * carries no data and may be lost, so the daemon also reads it from time to time. */
#pragma once

#include <stdbool.h>

/* Makes the FIFO if need be. Returns a descriptor to poll, or a negative errno. */
int bell_open(const char *path);

/* Forgets the rings so far. */
void bell_clear(int fd);

/* Neither of these waits. */
void bell_ring(const char *path);
bool bell_has_listener(const char *path);

/* Returns a descriptor on which poll() reports an error once the listener has gone; negative if there is
 * none. */
int bell_watch(const char *path);
