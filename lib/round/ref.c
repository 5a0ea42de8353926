#include "round/ref.h"

#include <ctype.h>

#include "base/text.h"
#include "round/rounds.h"

bool ref_is_valid(const char *text) {
    const size_t size = strlen(text);
    for (size_t i = 0; i < size; i++)
        if (iscntrl((unsigned char) text[i]))
            return false;
    return size > 0 && size <= ROUND_REF_MAX && utf8_is_valid(text, size) && !strchr("-+", text[0]) &&
           !strpbrk(text, " ~^:?*[\\") && !strstr(text, "..") && !strstr(text, "@{");
}

bool commit_is_valid(const char *text) {
    return strspn(text, "0123456789abcdef") == ROUND_COMMIT_SIZE && text[ROUND_COMMIT_SIZE] == '\0';
}

char *repository_public(const char *repository) {
    const char *scheme_end = strstr(repository, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : NULL;
    const char *at = host ? memrchr(host, '@', strcspn(host, "/")) : NULL;
    return at ? xasprintf("%.*s%s", (int) (host - repository), repository, at + 1) : xstrdup(repository);
}
