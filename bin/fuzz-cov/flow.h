/* The flow of control through a program's routines: blocks of instructions, and the links between them. */
#pragma once

#include "program.h"

typedef enum LinkKind {
    LINK_JUMP,    /* within a routine, or on to the next block */
    LINK_CALL,    /* to a routine's first block */
    LINK_POINTER, /* the same, where the code only takes the routine's address */
} LinkKind;

typedef struct Link {
    uint64_t address; /* of the instruction */
    uint32_t to;
    LinkKind kind;
} Link;

/* The compiler gives no counter to a block whose runs follow from other counters, or that it adds later. */
typedef enum Counted {
    COUNTED_NOT,
    COUNTED_UNREACHED,
    COUNTED_AT_START, /* it ran before the first input, and for none of them */
    COUNTED_REACHED,
} Counted;

typedef struct Block {
    uint64_t address; /* of its first counter, or else of its start */
    uint32_t routine;
    uint32_t first_link, end_link;
    uint32_t unreached;    /* edges, other than those that ran at the start */
    uint32_t reached_edge; /* one of them, or NONE */
    uint32_t indirect_calls;
    Counted counted;
    bool names_target;   /* it takes the address of a string that is the value of FUZZ */
    bool returns;        /* from the routine */
    bool asks_for_input; /* it calls AFL++'s __AFL_LOOP() */
} Block;

/* Start it as { 0 }. */
typedef struct Flow {
    LIST_OF(Block) blocks; /* those of a routine lie together */
    LIST_OF(Link) links;
    uint32_t *entries; /* each routine's first block, and then the number of blocks */
} Flow;

#define BLOCK_FOREACH_LINK(link, flow, block)                                                                \
    for (const Link *(link) = (flow)->links.items + (block)->first_link;                                     \
         (link) < (flow)->links.items + (block)->end_link; (link)++)

/* target is the value of FUZZ, or NULL. */
void flow_build(Flow *flow, const Program *program, const char *target);
void flow_done(Flow *flow);
