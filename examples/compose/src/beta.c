/* BETA follows the description to the letter. */
#include <stdint.h>

#include "module.h"

static int script_run(const char *text) {
    uint8_t stack[STACK_MAX];
    int depth = 0;
    for (; *text; text++) {
        if (*text >= '0' && *text <= '9' && depth < STACK_MAX) {
            stack[depth++] = (uint8_t) (*text - '0');
            continue;
        }
        if (depth < 2)
            return INVALID;
        const uint8_t b = stack[--depth], a = stack[depth - 1];
        if (*text == '+')
            stack[depth - 1] = (uint8_t) (a + b);
        else if (*text == '-')
            stack[depth - 1] = (uint8_t) (a - b);
        else if (*text == '/' && b != 0)
            stack[depth - 1] = a / b;
        else
            return INVALID;
    }
    return depth == 1 ? stack[0] : INVALID;
}

/* Reads a number, and moves *text past it. */
static int take_number(const char **text) {
    int value = INVALID;
    for (; **text >= '0' && **text <= '9'; (*text)++) {
        if (value == 0)
            return INVALID;
        value = (value == INVALID ? 0 : value * 10) + (**text - '0');
        if (value > 255)
            return INVALID;
    }
    return value;
}

static int address_parse(const char *text) {
    const int zone = take_number(&text);
    if (zone == INVALID || *text++ != '.')
        return INVALID;
    const int host = take_number(&text);
    return host == INVALID || *text != '\0' ? INVALID : zone * 256 + host;
}

static char *put_number(char *at, int value) {
    if (value >= 10)
        at = put_number(at, value / 10);
    *at = (char) ('0' + value % 10);
    return at + 1;
}

static void address_format(int address, char ret_text[static ADDRESS_SIZE]) {
    char *dot = put_number(ret_text, address / 256);
    *dot = '.';
    *put_number(dot + 1, address % 256) = '\0';
}

const Module module_beta = { "BETA", script_run, address_parse, address_format };
