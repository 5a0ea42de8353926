#include "guard.h"

#include "base/text.h"
#include "listener.h"

static bool is_listed(const Guard *guard, const char *name) {
    STRV_FOREACH (host, guard->hosts)
        if (strcasecmp(host, name) == 0)
            return true;
    return false;
}

/* Against DNS rebinding: another site can point its own name at us, but cannot pose as an IP address. */
static bool is_our_host(const Guard *guard, const char *authority) {
    AUTO_FREE char *name = authority_host(authority, NULL);
    return name && (address_is_literal(name) || strcasecmp(name, "localhost") == 0 || is_listed(guard, name));
}

/* A proxy may have rewritten Host, so a name from --allow-host is accepted too. */
static bool is_our_origin(const Guard *guard, const char *origin, const char *host) {
    const char *authority = startswith(origin, "http://") ?: startswith(origin, "https://");
    AUTO_FREE char *name = authority ? authority_host(authority, NULL) : NULL;
    return name && (strcasecmp(authority, host) == 0 || is_listed(guard, name));
}

int guard_check_origin(const Guard *guard, Exchange *x) {
    const char *host = exchange_header(x, MHD_HTTP_HEADER_HOST), *origin = exchange_header(x, "Origin");

    if (!host)
        return refuse(x, MHD_HTTP_BAD_REQUEST, "the request has no header Host");
    if (!is_our_host(guard, host))
        return refuse(x, MHD_HTTP_FORBIDDEN,
                      "this server is not called '%s'; if it should be, give fuzz-api --allow-host", host);
    if (origin && !is_our_origin(guard, origin, host))
        return refuse(
            x, MHD_HTTP_FORBIDDEN,
            "a page of '%s' may not use this server; if that is its proxy, give fuzz-api --allow-host",
            origin);
    return 0;
}

int guard_check_token(const Guard *guard, Exchange *x) {
    static const char scheme[] = "Bearer ";
    const char *header = exchange_header(x, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *given =
        header && strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme) : NULL;

    if (given && token_matches(&guard->token, given + strspn(given, " ")))
        return 0;
    reply_error(x, MHD_HTTP_UNAUTHORIZED,
                "%s; the host's operator has it in " TOKEN_FILE ", in the state directory",
                given ? "that is not the token" : "this needs the token, as 'Authorization: Bearer TOKEN'");
    reply_header(x, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    return REFUSED;
}
