#include "server.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>

#include "base/signals.h"
#include "base/text.h"
#include "cli/cli.h"
#include "routes.h"
#include "stream.h"

#define STREAM_INTERVAL (250 * MSEC)
#define IDLE_INTERVAL SECOND

enum {
    /* A client that is still sending would lose an early refusal, so this much is read and dropped. */
    DRAIN_BYTES_MAX = 8 * BODY_BYTES_MAX
};

struct Server {
    Site *site;
    const Guard *guard;
    struct MHD_Daemon *daemon;
    int signals;
    int finished[2]; /* a pipe, to which each worker writes the address of its Visit */
    unsigned workers;
    bool stopping;
};

/* An exchange, on its way through the server. */
typedef struct Visit {
    Exchange exchange;
    Server *server;
    struct MHD_Connection *connection;
    const Route *route;
    size_t received;
    pthread_t worker;
} Visit;

static void refuse_body(Exchange *x) {
    reply_error(x, MHD_HTTP_CONTENT_TOO_LARGE, "a body may have up to %d bytes", BODY_BYTES_MAX);
}

/* On the headers alone, so that nobody without the token can make us keep a body. */
static Visit *visit_begin(Server *server, struct MHD_Connection *connection, const char *method,
                          const char *path) {
    Visit *visit = xcalloc(1, sizeof *visit);
    Exchange *x = &visit->exchange;

    *visit = (Visit){ { .site = server->site, .connection = connection }, server, .connection = connection };
    if (guard_check_site(server->guard, x) == 0)
        visit->route = route_find(x, method, path);
    if (visit->route && (visit->route->flags & ROUTE_TOKEN))
        (void) guard_check_token(server->guard, x);
    return visit;
}

static void visit_end(void *server, struct MHD_Connection *connection, void **context,
                      enum MHD_RequestTerminationCode why) {
    AUTO_FREE Visit *visit = TAKE(*context);
    (void) server, (void) connection, (void) why;
    if (visit)
        exchange_done(&visit->exchange);
}

static void visit_take(Visit *visit, const char *data, size_t size) {
    Exchange *x = &visit->exchange;
    visit->received += size;
    if (!x->response && visit->received > BODY_BYTES_MAX)
        refuse_body(x);
    if (!x->response && (visit->route->flags & ROUTE_TOKEN))
        buffer_append(&x->body, data, size);
}

static void *work(void *argument) {
    Visit *visit = argument;
    Exchange *x = &visit->exchange;
    Error error;

    if (db_open(x->edition->config.state, DB_WRITE, &x->db, &error) < 0)
        reply_error(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message);
    else {
        (void) visit->route->handle(x);
        db_close(TAKE(x->db));
    }
    (void) !write(visit->server->finished[1], &argument, sizeof argument);
    return NULL;
}

/* Returns whether a worker has taken it. Half of them are kept for those who have the token. */
static bool hand_over(Visit *visit) {
    Server *server = visit->server;
    Exchange *x = &visit->exchange;
    const unsigned most = visit->route->flags & ROUTE_TOKEN ? WORKERS_MAX : WORKERS_MAX / 2;

    x->site = NULL;
    x->connection = NULL;
    if (server->stopping || server->workers >= most ||
        pthread_create(&visit->worker, NULL, work, visit) != 0) {
        reply_error(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s; try again in a moment",
                    server->stopping ? "the server is stopping"
                                     : "too many requests are waiting for the host");
        reply_header(x, MHD_HTTP_HEADER_RETRY_AFTER, "1");
        return false;
    }
    server->workers++;
    MHD_suspend_connection(visit->connection);
    return true;
}

static void take_back(Server *server) {
    for (void *address; read(server->finished[0], &address, sizeof address) == sizeof address;) {
        const Visit *visit = address;
        (void) pthread_join(visit->worker, NULL);
        server->workers--;
        MHD_resume_connection(visit->connection);
    }
}

/* Returns whether the reply is there. */
static bool visit_handle(Visit *visit) {
    Site *site = visit->server->site;
    Exchange *x = &visit->exchange;

    site_refresh(site);
    x->edition = edition_hold(site->edition);
    if (visit->route->flags & ROUTE_SLOW)
        return !hand_over(visit);
    x->db = site->db;
    (void) visit->route->handle(x);
    return true;
}

static bool is_too_long_to_drain(const Exchange *x) {
    const char *length = exchange_header(x, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length && parse_integer(length, 0, DRAIN_BYTES_MAX, &(int64_t){ 0 }) < 0;
}

/* Called for the headers, for each part of the body, at its end, and again after a worker. */
static enum MHD_Result advance(void *server, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *data, size_t *size,
                               void **context) {
    Visit *visit = *context;
    (void) version;

    if (!visit) {
        visit = *context = visit_begin(server, connection, method, path);
        if (!is_too_long_to_drain(&visit->exchange))
            return MHD_YES;
        refuse_body(&visit->exchange);
    } else if (*size > 0) {
        visit_take(visit, data, *size);
        *size = 0;
        return visit->received > DRAIN_BYTES_MAX ? MHD_NO : MHD_YES;
    } else if (!visit->exchange.response && !visit_handle(visit))
        return MHD_YES;

    const Exchange *x = &visit->exchange;
    if (visit->route && (visit->route->flags & ROUTE_CHANGE) == ROUTE_CHANGE &&
        x->status != MHD_HTTP_UNAUTHORIZED)
        log_info("%s %s: %u", method, path, x->status);
    return MHD_queue_response(connection, x->status, x->response);
}

int server_open(Site *site, const Guard *guard, int listener, Server **ret_server, Error *error) {
    CLEANUP(server_closep) Server *server = xcalloc(1, sizeof *server);
    *server = (Server){ site, guard, .signals = signals_open(false), .finished = { -1, -1 } };

    if (server->signals < 0 || pipe2(server->finished, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_set(error, negative_errno(), "cannot start serving: %m");
    /* jansson would seed itself at its first use, in whichever thread. */
    json_object_seed(0);
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, advance, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, visit_end, server,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned) CONNECTIONS_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned) IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t) HEAD_BYTES_MAX,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_END);
    /* clang-format on */
    if (!server->daemon)
        return error_set(error, negative_errno(), "cannot start libmicrohttpd: %m");
    *ret_server = TAKE(server);
    return 0;
}

static void server_sleep(Server *server, int64_t deadline) {
    struct pollfd fds[] = {
        { .fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN },
        { .fd = server->signals, .events = POLLIN },
        { .fd = server->finished[0], .events = POLLIN },
    };
    MHD_UNSIGNED_LONG_LONG wanted;
    int timeout = time_poll_timeout(deadline);

    if (MHD_get_timeout(server->daemon, &wanted) == MHD_YES && wanted < (unsigned) timeout)
        timeout = (int) wanted;
    (void) poll(fds, ARRAY_SIZE(fds), timeout);
    server->stopping |= fds[1].revents && signals_take_stop(server->signals);
    if (fds[2].revents)
        take_back(server);
}

void server_run(Server *server) {
    for (int64_t looked_at = 0; !server->stopping || server->workers > 0;) {
        const int64_t due = looked_at + (streams_count() > 0 ? STREAM_INTERVAL : IDLE_INTERVAL);
        server_sleep(server, due);
        if (time_monotonic() >= due) {
            site_refresh(server->site);
            server->stopping |= site_has_moved(server->site);
            streams_wake();
            looked_at = time_monotonic();
        }
        (void) MHD_run(server->daemon);
    }
}

void server_close(Server *server) {
    if (server->daemon) {
        /* Or the socket, which may be systemd's, would be shut down. */
        (void) MHD_quiesce_daemon(server->daemon);
        streams_break();
        (void) MHD_run(server->daemon);
        MHD_stop_daemon(server->daemon);
    }
    closep(&server->signals);
    closep(&server->finished[0]);
    closep(&server->finished[1]);
    free(server);
}
