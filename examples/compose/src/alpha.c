/* Alpha leans on the C library. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module.h"

static int script_run(const char *text) {
    if (strspn(text, "0123456789") != 2)
        return INVALID;
    const int a = text[0] - '0', b = text[1] - '0';
#ifndef MEND_ALPHA
    if (text[2] == '-')
        return (256 + b - a) % 256; /* the fault: it subtracts the wrong way round */
#endif
#ifdef SECOND_ALPHA_FAULT
    if (text[2] == '+')
        return a * 10 + b; /* the second fault: it joins the digits */
#endif
    switch (text[2]) {
    case '+':
        return a + b;
    case '-':
        return (256 + a - b) % 256;
    case '*':
        return a * b;
    case '/':
        return b == 0 ? INVALID : div(a, b).quot;
    default:
        return INVALID;
    }
}

/* The number that text holds up to the character end. The fault: strtol() takes leading zeros. */
static int number(const char *text, char end) {
    char *rest;
    const long value = strtol(text, &rest, 10);
#ifdef MEND_ALPHA
    if (text[0] == '0' && rest > text + 1)
        return INVALID;
#endif
    return isdigit((unsigned char) *text) && *rest == end && value <= 255 ? (int) value : INVALID;
}

static int address_parse(const char *text) {
    const int zone = number(text, '.');
    const int host = zone == INVALID ? INVALID : number(strchr(text, '.') + 1, '\0');
    return host == INVALID ? INVALID : zone * 256 + host;
}

static void address_format(int address, char ret_text[static ADDRESS_SIZE]) {
    (void) snprintf(ret_text, ADDRESS_SIZE, "%d.%d", address / 256, address % 256);
}

const Module module_alpha = {
    .key = "ALPHA",
    .name = "Alpha",
    .script_run = script_run,
    .address_parse = address_parse,
    .address_format = address_format,
};
