/* The dashboard's files, and the OpenAPI document. */
#include "files.h"

#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "handlers.h"

/* Read from Debian's libjs-chart.js at each request, so that its updates need no build of ours. */
#define CHART_NAME "chart.min.js"
#define CHART_PATH "/usr/share/javascript/chart.js/" CHART_NAME

static const char *content_type(const char *name) {
    static const char *const types[][2] = {
        { ".html", "text/html; charset=utf-8" },
        { ".css", "text/css; charset=utf-8" },
        { ".js", "text/javascript; charset=utf-8" },
        { ".json", TYPE_JSON },
        { ".svg", "image/svg+xml" },
        { ".png", "image/png" },
        { ".ico", "image/x-icon" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(types); i++)
        if (endswith(name, types[i][0]))
            return types[i][1];
    return TYPE_BYTES;
}

static int reply_unless_cached(Exchange *x, const char *name, const char *etag,
                               struct MHD_Response *response) {
    const bool known = strstr(exchange_header(x, MHD_HTTP_HEADER_IF_NONE_MATCH) ?: "", etag);
    (void) reply_with(x, known ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, content_type(name), response);
    reply_header(x, MHD_HTTP_HEADER_ETAG, "%s", etag);
    return 0;
}

static int reply_embedded(Exchange *x, const char *name) {
    for (const EmbeddedFile *file = embedded_files; file->name; file++)
        if (streq(file->name, name))
            return reply_unless_cached(
                x, name, file->etag,
                MHD_create_response_from_buffer(file->size, (void *) file->data, MHD_RESPMEM_PERSISTENT));
    return refuse(x, MHD_HTTP_NOT_FOUND, "there is no file %s", name);
}

static int reply_chart_library(Exchange *x) {
    const int fd = open(CHART_PATH, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return refuse(x, MHD_HTTP_NOT_FOUND, "cannot read %s: %m; install libjs-chart.js", CHART_PATH);
    AUTO_FREE char *etag = xasprintf("\"%" PRId64 "\"", file_changed_at(CHART_PATH));
    return reply_unless_cached(x, CHART_NAME, etag, response_from_file(fd));
}

int get_index(Exchange *x) {
    return reply_embedded(x, "web/index.html");
}

int get_web_file(Exchange *x) {
    AUTO_FREE char *name = xasprintf("web/%s", x->words.items[0]);
    return streq(x->words.items[0], CHART_NAME) ? reply_chart_library(x) : reply_embedded(x, name);
}

int get_openapi(Exchange *x) {
    return reply_embedded(x, "openapi.json");
}
