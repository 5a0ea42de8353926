/* The half of exchange.h that answers. */
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "exchange.h"

/* On every reply, so that even one that a browser is led to open can run nothing. */
static const char *const fixed_headers[][2] = {
    { "Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
      "trusted-types 'none'" },
    { "X-Content-Type-Options", "nosniff" },
    { "Cross-Origin-Resource-Policy", "same-origin" },
    { "Referrer-Policy", "no-referrer" },
    { "Cache-Control", "private, no-cache" },
};

int reply_with(Exchange *x, unsigned status, const char *type, struct MHD_Response *response) {
    if (x->response)
        MHD_destroy_response(x->response);
    x->status = status;
    x->response = must_have(response);
    (void) MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; i < ARRAY_SIZE(fixed_headers); i++)
        (void) MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
    return 0;
}

int reply_buffer(Exchange *x, unsigned status, const char *type, Buffer *text) {
    const size_t size = text->size;
    return reply_with(x, status, type,
                      MHD_create_response_from_buffer(size, buffer_take(text), MHD_RESPMEM_MUST_FREE));
}

static void append_json(Buffer *text, json_t *value) {
    AUTO_FREE char *line = json_format(value);
    buffer_puts(text, line);
    json_decref(value);
}

int reply_json(Exchange *x, unsigned status, json_t *value) {
    Buffer text = { 0 };
    append_json(&text, must_have(value));
    buffer_puts(&text, "\n");
    return reply_buffer(x, status, TYPE_JSON, &text);
}

void reply_header(Exchange *x, const char *name, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *value = xvasprintf(format, ap);
    va_end(ap);
    (void) MHD_add_response_header(x->response, name, value);
}

void reply_error(Exchange *x, unsigned status, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *detail = xvasprintf(format, ap);
    va_end(ap);

    json_t *object = must_have(json_object());
    json_put_text(object, "detail", detail);
    (void) reply_json(x, status, object);
}

struct MHD_Response *response_from_file(int fd) {
    return MHD_create_response_from_fd64((uint64_t) MAX(lseek(fd, 0, SEEK_END), 0), fd);
}

int reply_download(Exchange *x, const char *path, const char *noun, int64_t id) {
    const int fd = file_open_regular(AT_FDCWD, path);
    if (fd < 0)
        return refuse(x, MHD_HTTP_NOT_FOUND, "cannot read the input of %s %" PRId64 ", %s: %s", noun, id,
                      path, fd == -EBADFD || fd == -ELOOP ? "it is no longer a regular file" : strerror(-fd));
    /* libmicrohttpd wants a descriptor that blocks. */
    (void) fcntl(fd, F_SETFL, 0);
    (void) reply_with(x, MHD_HTTP_OK, TYPE_BYTES, response_from_file(fd));
    reply_header(x, "Content-Disposition", "attachment; filename=\"%s-%" PRId64 "\"", noun, id);
    return 0;
}

void listing_add(Listing *listing, json_t *item) {
    listing->last_id = json_get_count(item, "id");
    buffer_puts(&listing->text, listing->count++ == 0 ? "[" : ",");
    append_json(&listing->text, item);
}

void listing_done(Listing *listing) {
    buffer_done(&listing->text);
}

static void append_encoded(Buffer *url, const char *text) {
    for (; *text; text++)
        buffer_printf(url, isalnum((unsigned char) *text) || strchr("_.-", *text) ? "%c" : "%%%02X",
                      (unsigned char) *text);
}

static enum MHD_Result keep_parameter(void *url, enum MHD_ValueKind kind, const char *name,
                                      const char *value) {
    (void) kind;
    if (value && !streq(name, "before")) {
        append_encoded(url, name);
        buffer_puts(url, "=");
        append_encoded(url, value);
        buffer_puts(url, "&");
    }
    return MHD_YES;
}

int reply_listing(Exchange *x, Listing *listing, const Paging *paging) {
    CLEANUP(buffer_done) Buffer query = { 0 };

    buffer_puts(&listing->text, listing->count == 0 ? "[]\n" : "]\n");
    (void) reply_buffer(x, MHD_HTTP_OK, TYPE_JSON, &listing->text);
    if (paging && listing->count == paging->limit) {
        (void) MHD_get_connection_values(x->connection, MHD_GET_ARGUMENT_KIND, keep_parameter, &query);
        reply_header(x, "Link", "<?%sbefore=%" PRId64 ">; rel=\"next\"", buffer_text(&query),
                     listing->last_id);
    }
    return 0;
}
