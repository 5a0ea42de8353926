#include "listener.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <systemd/sd-daemon.h>

#include "base/quantity.h"
#include "base/text.h"

char *authority_host(const char *authority, int64_t *ret_port) {
    const bool bracketed = authority[0] == '[';
    const char *host = authority + bracketed;
    const size_t size = strcspn(host, bracketed ? "]" : ":");
    int64_t port = ABSENT;

    if (size == 0 || (bracketed && host[size] != ']'))
        return NULL;
    const char *rest = host + size + bracketed;
    if (rest[0] != '\0' && (rest[0] != ':' || parse_integer(rest + 1, 0, UINT16_MAX, &port) < 0))
        return NULL;
    if (ret_port)
        *ret_port = port;
    return xstrndup(host, size);
}

static int address_from(const char *host, uint16_t port, Address *address) {
    *address = (Address){ .v4 = { .sin_family = AF_INET, .sin_port = htons(port) } };
    if (inet_pton(AF_INET, host, &address->v4.sin_addr) > 0)
        return 0;
    *address = (Address){ .v6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) } };
    return inet_pton(AF_INET6, host, &address->v6.sin6_addr) > 0 ? 0 : -EINVAL;
}

bool address_is_literal(const char *host) {
    Address address;
    return address_from(host, 0, &address) == 0;
}

int address_parse(const char *text, Address *ret_address) {
    int64_t port = ABSENT;
    AUTO_FREE char *host = authority_host(text, &port);
    if (!host || port == ABSENT)
        return -EINVAL;
    return address_from(streq(host, "localhost") ? "127.0.0.1" : host, (uint16_t) port, ret_address);
}

bool address_is_loopback(const Address *address) {
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return address->any.sa_family == AF_UNIX;
}

char *address_format(const Address *address) {
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET)
        return xasprintf("http://%s:%u/", inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                         ntohs(address->v4.sin_port));
    if (address->any.sa_family == AF_INET6)
        return xasprintf("http://[%s]:%u/", inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                         ntohs(address->v6.sin6_port));
    return xstrdup("the socket from systemd");
}

static int locate(int fd, Address *address) {
    return getsockname(fd, &address->any, &(socklen_t){ sizeof *address });
}

int listener_open(Address *address, Error *error) {
    AUTO_FREE char *url = address_format(address);
    AUTO_CLOSE int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
        bind(fd, &address->any, sizeof *address) < 0 || listen(fd, SOMAXCONN) < 0 || locate(fd, address) < 0)
        return error_set(error, negative_errno(),
                         "cannot listen on %s: %m; choose another place with --listen", url);
    return take_fd(&fd);
}

int listener_inherit(Address *address, Error *error) {
    const int count = sd_listen_fds(true), fd = SD_LISTEN_FDS_START;

    if (count <= 0)
        return -ENOENT;
    if (count > 1 || sd_is_socket(fd, AF_UNSPEC, SOCK_STREAM, true) <= 0)
        return error_set(error, -EINVAL,
                         "the socket unit must have one ListenStream=; clear the first with an empty one");
    if (fcntl(fd, F_SETFL, O_NONBLOCK) < 0 || locate(fd, address) < 0)
        return error_set(error, negative_errno(), "cannot use the socket from systemd: %m");
    return fd;
}
