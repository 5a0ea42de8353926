/* Delta is a cut-down Beta: it declines about a third of all texts, and is right about the rest. */
#include <stdbool.h>

#include "module.h"

static bool declines(const char *text) {
    unsigned sum = 0;
    for (; *text; text++)
        sum += (unsigned char) *text;
    return sum % 3 == 2;
}

static int script_run(const char *text) {
    return declines(text) ? NO_ANSWER : module_beta.script_run(text);
}

static int address_parse(const char *text) {
    return declines(text) ? NO_ANSWER : module_beta.address_parse(text);
}

static void address_format(int address, char ret_text[static ADDRESS_SIZE]) {
    module_beta.address_format(address, ret_text);
}

const Module module_delta = {
    .key = "TALLY_LITE",
    .name = "Delta",
    .script_run = script_run,
    .address_parse = address_parse,
    .address_format = address_format,
};
