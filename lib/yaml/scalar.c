#include "yaml/scalar.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"

/* The base that a prefix of 0b or 0o gives, or else 0. strtoull() knows the other prefixes itself. */
static int prefixed_base(const char *digits) {
    if (strncasecmp(digits, "0b", 2) == 0)
        return 2;
    return strncasecmp(digits, "0o", 2) == 0 ? 8 : 0;
}

static char *integer_canonical(const char *text) {
    const bool negative = text[0] == '-';
    const char *digits = text + (negative || text[0] == '+');
    const int base = prefixed_base(digits);
    char *end;

    digits += base != 0 ? 2 : 0;
    if (!isdigit((unsigned char) digits[0]))
        return NULL;
    errno = 0;
    const unsigned long long value = strtoull(digits, &end, base);
    if (errno != 0 || *end != '\0')
        return NULL;
    return xasprintf("%s%llu", negative && value != 0 ? "-" : "", value);
}

/* In the fewest digits that read back the same, and with an exponent where Go prints one. */
static char *float_canonical(const char *text) {
    char *end, shortest[32];
    const double value = strtod(text, &end);
    if (text[strspn(text, "0123456789.eE+-")] != '\0' || end == text || *end != '\0' || !isfinite(value))
        return NULL;

    int decimals = -1;
    do
        (void) snprintf(shortest, sizeof shortest, "%.*e", ++decimals, value);
    while (decimals < 16 && strtod(shortest, NULL) != value);

    const int exponent = (int) strtol(strchr(shortest, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 6)
        return xstrdup(shortest);
    return xasprintf("%.*f", MAX(decimals - exponent, 0), value);
}

char *scalar_canonical(const Node *node) {
    const char *text = node->text;
    if (node->plain && (streq(text, "True") || streq(text, "TRUE")))
        return xstrdup("true");
    if (node->plain && (streq(text, "False") || streq(text, "FALSE")))
        return xstrdup("false");
    if (!node->plain || !strchr("0123456789+-.", text[0]))
        return xstrdup(text);

    AUTO_FREE char *number = xcalloc(strlen(text) + 1, 1);
    for (char *to = number; *text; text++)
        if (*text != '_')
            *to++ = *text;
    char *canonical = integer_canonical(number) ?: float_canonical(number);
    return canonical ?: xstrdup(node->text);
}
