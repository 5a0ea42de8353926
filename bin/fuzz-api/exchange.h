/* One request, and the reply to it.
 *
 * A function here that fails has already made the reply that says why, and returns REFUSED. So a
 * handler returns REFUSED as soon as a step fails, and ends with the step that replies. */
#pragma once

#include <microhttpd.h>

#include "backend.h"
#include "base/buffer.h"
#include "bounds.h"

#define TYPE_JSON "application/json"
#define TYPE_BYTES "application/octet-stream"
#define TYPE_EVENTS "text/event-stream"

enum {
    REFUSED = -ECANCELED
};

typedef struct Exchange {
    Strv words; /* what stood in the path for each {name} of the route */
    Buffer body;
    LoadedConfig *loaded;
    Db *db;

    /* Both are NULL in a worker thread, which sees no header or shared state. */
    Backend *backend;
    struct MHD_Connection *connection;
    Strv query; /* a worker's copy, as NAME=VALUE */

    unsigned status;
    struct MHD_Response *response; /* NULL until there is a reply */
} Exchange;

void exchange_done(Exchange *x);

/* Makes it fit for a worker, which must open a database of its own. */
void exchange_detach(Exchange *x);

/* NULL if there is none. */
const char *exchange_header(const Exchange *x, const char *name);
const char *exchange_query(const Exchange *x, const char *name);

/* Each leaves its result alone if the parameter is missing. names ends with NULL. */
int query_integer(Exchange *x, const char *name, int64_t min, int64_t max, int64_t *value);
int query_boolean(Exchange *x, const char *name, bool *value);
int query_choice(Exchange *x, const char *name, const char *const *names, const char **value);

typedef struct Paging {
    int64_t limit;
    int64_t before;
} Paging;

int query_paging(Exchange *x, int64_t default_limit, Paging *ret_paging);

/* The id in the path's word of that index. noun is for the 404. */
int path_id(Exchange *x, size_t index, const char *noun, int64_t *ret_id);
int path_campaign(Exchange *x, Campaign *campaign);

/* The body, which must be an object; an empty body is an empty one. */
int body_object(Exchange *x, json_t **ret_object);

/* Refuses any key that is not among known. */
int body_check_keys(Exchange *x, const json_t *object, const Strv *known);

/* NULL if it is missing or null. */
int body_text(Exchange *x, const json_t *object, const char *key, const char **ret_text);

/* Each takes over its last argument, and returns 0. */
int reply_with(Exchange *x, unsigned status, const char *type, struct MHD_Response *response);
int reply_buffer(Exchange *x, unsigned status, const char *type, Buffer *text);
int reply_json(Exchange *x, unsigned status, json_t *value);

/* A file that a target may have tampered with, as a download called noun-id. */
int reply_download(Exchange *x, const char *path, const char *noun, int64_t id);

/* Takes over fd. */
struct MHD_Response *response_from_file(int fd);

/* Adds to the reply that has been made. */
void reply_header(Exchange *x, const char *name, const char *format, ...) PRINTF(3, 4);

void reply_error(Exchange *x, unsigned status, const char *format, ...) PRINTF(3, 4);
#define refuse(x, status, ...) (reply_error(x, status, __VA_ARGS__), REFUSED)

/* Passes on the result of a call to the database: a missing row is 404, and any other failure 503. */
static inline int check_db(Exchange *x, int r) {
    if (r >= 0)
        return 0;
    return refuse(x, r == -ENOENT ? MHD_HTTP_NOT_FOUND : MHD_HTTP_SERVICE_UNAVAILABLE, "%s",
                  db_message(x->db));
}

/* An array, written out item by item, since as a tree it would take ten times the memory. */
typedef struct Listing {
    Buffer text;
    int64_t count;
    int64_t last_id;
} Listing;

void listing_add(Listing *listing, json_t *item); /* takes it over */
void listing_done(Listing *listing);

/* With paging, which may be NULL, a full page links to the next. */
int reply_listing(Exchange *x, Listing *listing, const Paging *paging);

/* Replies with to_json() of each row of a LIST_OF. */
#define reply_rows(x, list, to_json, paging)                                                                 \
    ({                                                                                                       \
        Listing listing_ = { 0 };                                                                            \
        LIST_FOREACH (row_, list)                                                                            \
            listing_add(&listing_, to_json(row_));                                                           \
        reply_listing(x, &listing_, paging);                                                                 \
    })
