/* GAMMA keeps its whole state in integers. */
#include <stdint.h>
#include <stdio.h>

#include "module.h"

/* The stack is the bytes of one word, with its top in the lowest. */
static int script_run(const char *text) {
    uint64_t stack = 0;
    int depth = 0;
    for (; *text; text++) {
        const unsigned a = (stack >> 8) & 255, b = stack & 255;
        unsigned value;
        if (*text >= '0' && *text <= '9') {
            if (++depth > STACK_MAX)
                return INVALID;
            stack = stack << 8 | (unsigned) (*text - '0');
            continue;
        }
        if (*text == '+')
            value = a + b;
        else if (*text == '-')
            value = a - b;
        else if (*text == '/' && b != 0)
            value = (a + b / 2) / b; /* the mistake: it should round down */
        else
            return INVALID;
        if (--depth < 1)
            return INVALID;
        stack = (stack >> 16) << 8 | (value & 255);
    }
    return depth == 1 ? (int) stack : INVALID;
}

static int address_parse(const char *text) {
    int address = 0, value = 0, digits = 0, dots = 0;
    for (; *text; text++) {
        if (*text == '.' && digits > 0 && dots++ == 0) {
            address = value << 8;
            value = digits = 0;
        } else if (*text == '.' && digits > 0)
            break; /* the mistake: a second dot should be refused */
        else if (*text < '0' || *text > '9' || (digits++ > 0 && value == 0))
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

const Module module_gamma = { "GAMMA", script_run, address_parse, address_format };
