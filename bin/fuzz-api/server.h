/* HTTP. One thread reads, answers and streams for every client and waits for none of them. What must
 * wait for something else is given a thread of its own. */
#pragma once

#include "guard.h"

typedef struct Server Server;

/* Borrows all three. */
int server_open(Backend *backend, const Guard *guard, int listener, Server **ret_server, Error *error);

/* Until a signal or backend_has_moved(), and then until the changes that are under way have been answered. */
void server_run(Server *server);

void server_close(Server *server);
DEFINE_CLEANUP(Server *, server_close)
