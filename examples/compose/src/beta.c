/* Beta follows the description to the letter. */
#include <stdint.h>

#include "module.h"

static int script_run(const char *text) {
    for (int i = 0; i < 2; i++)
        if (text[i] < '0' || text[i] > '9')
            return INVALID;
    const int a = text[0] - '0', b = text[1] - '0';
    if (text[2] == '+')
        return a + b;
    if (text[2] == '-')
        return (uint8_t) (a - b);
    if (text[2] == '*')
        return a * b;
    if (text[2] == '/' && b != 0)
        return a / b;
    return INVALID;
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

const Module module_beta = {
    .key = "BETA",
    .name = "Beta",
    .script_run = script_run,
    .address_parse = address_parse,
    .address_format = address_format,
};
