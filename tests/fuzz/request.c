/* What fuzz-api makes of a request that libmicrohttpd has taken apart. An input has a line each for
 * the method, the path, Host, Origin, Authorization and every parameter's value, and then the body. */
#include <assert.h>

#include "../../bin/fuzz-api/guard.h"
#include "../../bin/fuzz-api/listener.h"
#include "../../bin/fuzz-api/overrides.h"
#include "../../bin/fuzz-api/routes.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    METHOD,
    PATH,
    HOST,
    ORIGIN,
    AUTHORIZATION,
    PARAMETER,
    PART_COUNT
};

static const char *parts[PART_COUNT];

/* In place of the library's, which needs a socket. */
const char *MHD_lookup_connection_value(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                                        const char *key) {
    (void) connection;
    if (kind != MHD_HEADER_KIND)
        return parts[PARAMETER];
    return parts[streq(key, "Host") ? HOST : streq(key, "Origin") ? ORIGIN : AUTHORIZATION];
}

/* A refusal comes with a reply that blames the client. */
static bool passes(Exchange *x, int r) {
    assert(r == 0 ? !x->response : x->response && x->status / 100 == 4);
    if (x->response)
        MHD_destroy_response(TAKE(x->response));
    return r == 0;
}

static void read_head(Exchange *x) {
    const Guard guard = { .hosts = &(Strv){ 0 } };
    Address address;
    Paging paging;
    int64_t id;

    (void) passes(x, guard_check_origin(&guard, x));
    assert(!passes(x, guard_check_token(&guard, x)));
    if (passes(x, query_paging(x, 1, &paging)))
        assert(paging.limit >= 1 && paging.limit <= PAGE_ROWS_MAX);
    if (parts[HOST] && address_parse(parts[HOST], &address) == 0)
        free(address_format(&address));
    if (parts[PATH] && passes(x, route_find(x, parts[METHOD], parts[PATH]) ? 0 : REFUSED))
        for (size_t i = 0; i < x->words.count; i++) {
            assert(!strchr(x->words.items[i], '/'));
            (void) passes(x, path_id(x, i, "campaign", &id));
        }
}

static void read_body(Exchange *x) {
    CLEANUP(settings_done) Settings settings = settings_empty();
    CLEANUP(strv_done) Strv keys = { 0 };
    AUTO_JSON json_t *body = NULL;
    const char *name;

    if (!passes(x, body_object(x, &body)))
        return;
    (void) passes(x, body_text(x, body, "target_name", &name));
    (void) passes(x, overrides_read(x, body, &settings, &keys) ?: body_check_keys(x, body, &keys));
    STRV_FOREACH (assignment, &settings.env)
        assert(!strpbrk(assignment, "/ \n$"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *text = xstrndup((const char *) data, size);
    CLEANUP(exchange_done) Exchange x = { 0 };
    char *rest = text;

    for (size_t i = 0; i < PART_COUNT; i++)
        parts[i] = strsep(&rest, "\n");
    if (rest)
        buffer_append(&x.body, data + (rest - text), size - (size_t) (rest - text));
    read_head(&x);
    read_body(&x);
    return 0;
}
