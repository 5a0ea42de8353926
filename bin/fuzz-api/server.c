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
    Backend *backend;
    const Guard *guard;
    struct MHD_Daemon *daemon;
    int signals;
    int finished[2]; /* a pipe, to which each worker writes the address of its HttpRequest */
    unsigned workers;
    bool stopping;
};

/* An exchange, on its way through the server. */
typedef struct HttpRequest {
    Exchange exchange;
    Server *server;
    struct MHD_Connection *connection;
    const Route *route;
    size_t received;
    pthread_t worker;
} HttpRequest;

static void refuse_body(Exchange *x) {
    reply_error(x, MHD_HTTP_CONTENT_TOO_LARGE, "a body may have up to %d bytes", BODY_BYTES_MAX);
}

/* Checks access on the headers alone, so that nobody without the token can make us keep a body. */
static HttpRequest *request_begin(Server *server, struct MHD_Connection *connection, const char *method,
                                  const char *path) {
    HttpRequest *request = xcalloc(1, sizeof *request);
    Exchange *x = &request->exchange;

    *request = (HttpRequest){ { .backend = server->backend, .connection = connection },
                              server,
                              .connection = connection };
    if (guard_check_origin(server->guard, x) == 0)
        request->route = route_find(x, method, path);
    if (request->route && (request->route->flags & ROUTE_TOKEN))
        (void) guard_check_token(server->guard, x);
    return request;
}

static void request_end(void *server, struct MHD_Connection *connection, void **context,
                        enum MHD_RequestTerminationCode why) {
    AUTO_FREE HttpRequest *request = TAKE(*context);
    (void) server, (void) connection, (void) why;
    if (request)
        exchange_done(&request->exchange);
}

static void request_add_body(HttpRequest *request, const char *data, size_t size) {
    Exchange *x = &request->exchange;
    request->received += size;
    if (!x->response && request->received > BODY_BYTES_MAX)
        refuse_body(x);
    if (!x->response && (request->route->flags & ROUTE_TOKEN))
        buffer_append(&x->body, data, size);
}

static void *work(void *argument) {
    HttpRequest *request = argument;
    Exchange *x = &request->exchange;
    Error error;

    if (db_open(x->loaded->config.state, DB_WRITE, &x->db, &error) < 0)
        reply_error(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message);
    else {
        (void) request->route->handle(x);
        db_close(TAKE(x->db));
    }
    (void) !write(request->server->finished[1], &argument, sizeof argument);
    return NULL;
}

/* Returns whether a worker has taken it. Half of them are kept for those who have the token. */
static bool start_worker(HttpRequest *request) {
    Server *server = request->server;
    Exchange *x = &request->exchange;
    const unsigned most = request->route->flags & ROUTE_TOKEN ? WORKERS_MAX : WORKERS_MAX / 2;

    exchange_detach(x);
    if (server->stopping || server->workers >= most ||
        pthread_create(&request->worker, NULL, work, request) != 0) {
        reply_error(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s; try again in a moment",
                    server->stopping ? "the server is stopping"
                                     : "too many requests are waiting for the host");
        reply_header(x, MHD_HTTP_HEADER_RETRY_AFTER, "1");
        return false;
    }
    server->workers++;
    MHD_suspend_connection(request->connection);
    return true;
}

static void join_workers(Server *server) {
    for (void *address; read(server->finished[0], &address, sizeof address) == sizeof address;) {
        const HttpRequest *request = address;
        (void) pthread_join(request->worker, NULL);
        server->workers--;
        MHD_resume_connection(request->connection);
    }
}

/* Returns whether the reply is there. */
static bool request_handle(HttpRequest *request) {
    Backend *backend = request->server->backend;
    Exchange *x = &request->exchange;

    backend_refresh(backend);
    x->loaded = loaded_config_hold(backend->loaded);
    x->db = backend->db;
    if ((request->route->flags & ROUTE_TARGET) && check_target_is_known(x) < 0)
        return true;
    if (request->route->flags & ROUTE_SLOW)
        return !start_worker(request);
    (void) request->route->handle(x);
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
    HttpRequest *request = *context;
    (void) version;

    if (!request) {
        request = *context = request_begin(server, connection, method, path);
        if (!is_too_long_to_drain(&request->exchange))
            return MHD_YES;
        refuse_body(&request->exchange);
    } else if (*size > 0) {
        request_add_body(request, data, *size);
        *size = 0;
        return request->received > DRAIN_BYTES_MAX ? MHD_NO : MHD_YES;
    } else if (!request->exchange.response && !request_handle(request))
        return MHD_YES;

    const Exchange *x = &request->exchange;
    if (request->route && !streq(request->route->method, "GET") && x->status != MHD_HTTP_UNAUTHORIZED)
        log_info("%s %s: %u", method, path, x->status);
    return MHD_queue_response(connection, x->status, x->response);
}

int server_open(Backend *backend, const Guard *guard, int listener, Server **ret_server, Error *error) {
    CLEANUP(server_closep) Server *server = xcalloc(1, sizeof *server);
    *server = (Server){ backend, guard, .signals = signals_open(false), .finished = { -1, -1 } };

    if (server->signals < 0 || pipe2(server->finished, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_set(error, negative_errno(), "cannot start serving: %m");
    /* jansson would seed itself at its first use, in whichever thread. */
    json_object_seed(0);
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, advance, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, request_end, server,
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
        join_workers(server);
}

void server_run(Server *server) {
    for (int64_t polled_at = 0; !server->stopping || server->workers > 0;) {
        const int64_t due = polled_at + (streams_count() > 0 ? STREAM_INTERVAL : IDLE_INTERVAL);
        server_sleep(server, due);
        if (time_monotonic() >= due) {
            backend_refresh(server->backend);
            server->stopping |= backend_has_moved(server->backend);
            streams_wake();
            polled_at = time_monotonic();
        }
        (void) MHD_run(server->daemon);
    }
}

void server_close(Server *server) {
    if (server->daemon) {
        /* Without this, stopping would shut down the socket, which may be systemd's. */
        (void) MHD_quiesce_daemon(server->daemon);
        streams_abort();
        (void) MHD_run(server->daemon);
        MHD_stop_daemon(server->daemon);
    }
    closep(&server->signals);
    closep(&server->finished[0]);
    closep(&server->finished[1]);
    free(server);
}
