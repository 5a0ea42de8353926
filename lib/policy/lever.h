/* A lever is one way to fuzz a target otherwise than its command says, which the policy tries on a plateau.
 * The names are stored and published; fuzzpipe-yield(7) explains them. */
#pragma once

/* In the order in which they get their trials. The table effort stores their bits. */
typedef enum Lever {
    LEVER_ENGINE,        /* a variant for another engine */
    LEVER_EDGES_ONLY,    /* an input is kept only for a new edge, and not for running an old one more often */
    LEVER_VALUE_PROFILE, /* coming closer in a comparison counts as progress */
    LEVER_NEWEST_FIRST,  /* the newest inputs are mutated most, and not those with rare coverage */
    LEVER_DICTIONARY,    /* the strings of the target's own program */
    LEVER_COUNT,
} Lever;

/* A set of levers is an unsigned, with this bit for each. */
#define LEVER_BIT(lever) (1U << (lever))
#define LEVERS_ALL (LEVER_BIT(LEVER_COUNT) - 1)

/* Ends with NULL. */
extern const char *const lever_names[LEVER_COUNT + 1];
