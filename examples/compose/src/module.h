/* A module is one implementation of the format, which has two parts.
 *
 * A script is two digits and an operator, such as 72/ for 7 / 2. Its value is a byte: + and * are
 * exact, - wraps around, and / rounds down and may not divide by zero. What follows the operator is
 * a comment.
 *
 * An address is ZONE.HOST: two decimal numbers up to 255, without leading zeros. Its value is
 * ZONE * 256 + HOST.
 *
 * Beta and Delta are right. Alpha, Epsilon and Gamma each have one planted fault in each part. No
 * input meets two faults: each has an operator to itself, or accepts an address that is wrong in just
 * one way. The Makefile lists the switches that mend them. */
#pragma once

enum {
    INVALID = -1,   /* an answer like any other: the text is not in the format */
    NO_ANSWER = -2, /* compared with nothing */
    ADDRESS_SIZE = sizeof "255.255",
};

typedef struct Module {
    const char *key;                        /* what MODULES takes */
    const char *name;                       /* what the output shows */
    void (*load)(void);                     /* NULL if there is nothing to load */
    int (*script_run)(const char *text);    /* the value, INVALID or NO_ANSWER */
    int (*address_parse)(const char *text); /* the same */
    /* NULL if the module lacks the target roundtrip. */
    void (*address_format)(int address, char ret_text[static ADDRESS_SIZE]);
} Module;

extern const Module module_alpha, module_beta, module_delta, module_epsilon, module_gamma;
