/* Requests to a tracker's API. A failure leaves its sentence in the client, and is one of:
 *
 *     -EACCES        the token is missing or refused, or the project is not there
 *     -EBUSY         a rate limit, until retry_at
 *     -ECONNREFUSED  the request has not left this host
 *     -EINVAL        the tracker has refused this request, and would again
 *     -EIO           the request may or may not have had its effect */
#pragma once

#include "service.h"

typedef struct Client {
    const Receiver *receiver;
    const Service *service;
    char *api;
    char *token; /* read at the first request */
    int64_t retry_at;
    Error error;
} Client;

Client client_new(const Receiver *receiver);
void client_done(Client *client);

/* path follows the project's address. body, which this frees, and ret_reply may be NULL. */
int client_request(Client *client, const char *method, const char *path, json_t *body, json_t **ret_reply);

/* Goes through all pages of a list, for the item that has mark in its key. Returns whether there is one.
 * path has a query. -E2BIG if the list is too long to go through. */
int client_find(Client *client, const char *path, const char *key, const char *mark, json_t **ret_item);
