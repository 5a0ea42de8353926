/* The table of routes, which openapi.json describes. */
#pragma once

#include "handlers.h"

enum {
    ROUTE_TOKEN = 1 << 0,
    /* It reads much, or may wait for systemd, a launcher or the database's lock, so a worker runs it. */
    ROUTE_SLOW = 1 << 1,
    ROUTE_CHANGE = ROUTE_TOKEN | ROUTE_SLOW,
    /* Its first word must name a target. That is checked before it runs, since a worker sees no targets. */
    ROUTE_TARGET = 1 << 2,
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
