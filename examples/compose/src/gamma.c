/* Gamma stands for a module that needs a library. Without it, Gamma is still listed as loaded, but
 * never answers. The library is missing if the variable GAMMA_LIBRARY names a file that cannot be
 * read, or if Gamma was compiled with -DNO_GAMMA_LIBRARY. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "module.h"

static bool has_library;

static void load(void) {
#ifndef NO_GAMMA_LIBRARY
    const char *path = getenv("GAMMA_LIBRARY");
    has_library = !path || access(path, R_OK) == 0;
#endif
}

static int script_run(const char *text) {
    if (!has_library)
        return NO_ANSWER;
    if (text[0] < '0' || text[0] > '9' || text[1] < '0' || text[1] > '9')
        return INVALID;
    const int a = text[0] & 15, b = text[1] & 15;
#ifndef MEND_GAMMA
    if (text[2] == '/' && b != 0)
        return a % b; /* the fault: this is the remainder */
#endif
    switch (text[2]) {
    case '+':
        return a + b;
    case '-':
        return (uint8_t) (a - b);
    case '*':
        return a * b;
    case '/':
        return b != 0 ? a / b : INVALID;
    default:
        return INVALID;
    }
}

static int address_parse(const char *text) {
    if (!has_library)
        return NO_ANSWER;
    int address = 0, value = 0, digits = 0, dots = 0;
    for (; *text; text++) {
#ifndef MEND_GAMMA
        if (*text == '.' && dots > 0)
            break; /* the fault: a second dot should be refused */
#endif
        if (*text == '.' && digits > 0 && dots++ == 0) {
            address = value << 8;
            value = digits = 0;
        } else if (*text < '0' || *text > '9' || (digits++ > 0 && value == 0))
            return INVALID;
        else
            value = value * 10 + (*text - '0');
        if (value > 255)
            return INVALID;
    }
    return dots > 0 && digits > 0 ? address | value : INVALID;
}

static void address_format(int address, char ret_text[static ADDRESS_SIZE]) {
    (void) snprintf(ret_text, ADDRESS_SIZE, "%u.%u", (uint8_t) (address >> 8), (uint8_t) address);
}

const Module module_gamma = {
    .key = "GAMMA",
    .name = "Gamma",
    .load = load,
    .script_run = script_run,
    .address_parse = address_parse,
    .address_format = address_format,
};
