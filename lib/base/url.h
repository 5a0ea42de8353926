/* Web addresses. */
#pragma once

#include <string.h>
#include <strings.h>

/* What follows http:// or https://, in capitals or not; NULL if url starts with neither. */
static inline const char *url_after_scheme(const char *url) {
    const char *end = strstr(url, "://");
    const size_t size = end ? (size_t) (end - url) : 0;
    return size >= strlen("http") && strncasecmp(url, "https", size) == 0 ? end + strlen("://") : NULL;
}
