/* The table of routes, which openapi.json describes. */
#pragma once

#include "handlers.h"

enum {
    ROUTE_TOKEN = 1 << 0,
    /* It may have to wait, for systemd, a launcher or the database's lock, so a worker runs it. */
    ROUTE_SLOW = 1 << 1,
    ROUTE_CHANGE = ROUTE_TOKEN | ROUTE_SLOW,
};

typedef struct Route {
    const char *method;
    const char *path; /* in which {name} stands for one segment */
    Handler *handle;
    unsigned flags;
} Route;

/* Fills x->words; or refuses with 404 or 405, and returns NULL. */
const Route *route_find(Exchange *x, const char *method, const char *path);

void routes_print(void);
