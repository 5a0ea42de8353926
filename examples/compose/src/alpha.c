/* ALPHA leans on the C library. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module.h"

static int apply(char operation, int a, int b) {
    if (operation == '+')
        return (a + b) % 256;
    if (operation == '-')
        return a > b ? a - b : 0; /* the mistake: it should wrap around */
    return operation == '/' && b != 0 ? a / b : INVALID;
}

static int script_run(const char *text) {
    int stack[STACK_MAX], depth = 0;
    for (; *text; text++) {
        if (isdigit((unsigned char) *text)) {
            if (depth == STACK_MAX)
                return INVALID;
            stack[depth++] = *text - '0';
            continue;
        }
        if (depth < 2)
            return INVALID;
        depth--;
        stack[depth - 1] = apply(*text, stack[depth - 1], stack[depth]);
        if (stack[depth - 1] == INVALID)
            return INVALID;
    }
    return depth == 1 ? stack[0] : INVALID;
}

/* The number that text holds up to the character end. The mistake: it takes leading zeros. */
static int number(const char *text, char end) {
    char *rest;
    const long value = strtol(text, &rest, 10);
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

const Module module_alpha = { "ALPHA", script_run, address_parse, address_format };
