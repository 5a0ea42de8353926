/* A module is one implementation of the format, which has two parts.
 *
 * A script is postfix arithmetic on bytes. A digit pushes its value; + and - wrap around; / rounds
 * down, and may not divide by zero. The stack holds STACK_MAX values, and must end with exactly one.
 *
 * An address is ZONE.HOST: two decimal numbers up to 255, without leading zeros. Its value is
 * ZONE * 256 + HOST.
 *
 * BETA is right. ALPHA and GAMMA each have one planted mistake in each part. */
#pragma once

enum {
    INVALID = -1,
    STACK_MAX = 8,
    ADDRESS_SIZE = sizeof "255.255",
};

typedef struct Module {
    const char *name;
    int (*script_run)(const char *text);    /* the value, or INVALID */
    int (*address_parse)(const char *text); /* the same */
    void (*address_format)(int address, char ret_text[static ADDRESS_SIZE]);
} Module;

extern const Module module_alpha, module_beta, module_gamma;
