/* Epsilon only reads. It cannot write an address, and so lacks the target roundtrip. */
#include <ctype.h>
#include <string.h>

#include "module.h"

static int script_run(const char *text) {
    if (!isdigit((unsigned char) text[0]) || !isdigit((unsigned char) text[1]))
        return INVALID;
    const int a = text[0] - '0', b = text[1] - '0';
#ifndef MEND_EPSILON
    if (text[2] == '*')
        return a + b; /* the fault: it should multiply */
#endif
    if (text[2] == '+')
        return a + b;
    if (text[2] == '-')
        return (a - b) & 255;
    if (text[2] == '*')
        return a * b;
    return text[2] == '/' && b != 0 ? a / b : INVALID;
}

/* The number that is the first length characters of text. */
static int number(const char *text, size_t length) {
    if (length < 1 || length > 3 || strspn(text, "0123456789") < length || (length > 1 && text[0] == '0'))
        return INVALID;
    int value = 0;
    for (size_t i = 0; i < length; i++)
        value = value * 10 + (text[i] - '0');
#ifndef MEND_EPSILON
    value %= 256; /* the fault: a number above 255 should be refused */
#endif
    return value <= 255 ? value : INVALID;
}

static int address_parse(const char *text) {
    const char *dot = strchr(text, '.');
    if (!dot)
        return INVALID;
    const int zone = number(text, (size_t) (dot - text)), host = number(dot + 1, strlen(dot + 1));
    return zone == INVALID || host == INVALID ? INVALID : zone * 256 + host;
}

const Module module_epsilon = {
    .key = "REFERENCE",
    .name = "Epsilon",
    .script_run = script_run,
    .address_parse = address_parse,
};
