/* Addresses, and the socket that takes connections. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

#include "base/error.h"

typedef union Address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_storage storage;
} Address;

/* The host of HOST or HOST:PORT, without the brackets of IPv6, for the caller to free; NULL if it is
 * malformed. The port is ABSENT if there is none; ret_port may be NULL. */
char *authority_host(const char *authority, int64_t *ret_port);
bool address_is_literal(const char *host);

/* Takes ADDRESS:PORT and localhost:PORT, and looks up no name. Returns 0 or -EINVAL. */
int address_parse(const char *text, Address *ret_address);

/* A Unix socket counts as loopback. */
bool address_is_loopback(const Address *address);

/* As a URL, for the caller to free. */
char *address_format(const Address *address);

/* Each returns a descriptor that does not block, and sets address to where it really listens.
 * listener_inherit() gives -ENOENT if systemd has passed none. */
int listener_open(Address *address, Error *error);
int listener_inherit(Address *address, Error *error);
