/* Access control: which pages and clients may make a request. */
#pragma once

#include "exchange.h"
#include "token.h"

typedef struct Guard {
    Token token;
    const Strv *hosts; /* the names that we have besides localhost */
} Guard;

/* Keeps out the pages of other sites, which a colleague's browser would otherwise let in. */
int guard_check_origin(const Guard *guard, Exchange *x);
int guard_check_token(const Guard *guard, Exchange *x);
