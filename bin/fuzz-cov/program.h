/* The functions of all measured modules, and which of them a call or a pointer leads to. */
#pragma once

#include "decode.h"
#include "event/json.h"
#include "guards.h"
#include "results.h"

/* In place of an index. */
#define NONE UINT32_MAX

/* A function that has counters. */
typedef struct Routine {
    const CodeFunction *function;
    uint32_t module;
    bool ran;        /* for some input */
    bool pointed_to; /* by data, or by code that has no counters */
    bool starts_up;  /* it is the loader's or the engine's to call, and no input's */
} Routine;

typedef struct ProgramModule {
    const Module *results;
    ElfImage *image;
    Code code;
    Guards guards;               /* if the image has any */
    struct FunctionFacts *facts; /* for each of code.functions */
} ProgramModule;

/* Start it as { 0 }. */
typedef struct Program {
    LIST_OF(ProgramModule) modules; /* as in the results */
    LIST_OF(Routine) routines;
    json_t *exports; /* from a symbol to the index of a routine */
} Program;

/* What an instruction calls, jumps to, or takes the address of. */
typedef struct Callee {
    bool known;       /* false if it names no function, as a call through a pointer does not */
    bool returns;     /* as far as is known */
    uint32_t routine; /* NONE if it has no counters */
    bool is_loop;     /* it is AFLPP_LOOP */
} Callee;

/* Borrows results. Fails as code_open() does. */
int program_load(Program *program, const Results *results, Error *error);
void program_done(Program *program);

Callee program_callee(const Program *program, const ProgramModule *module, const Instruction *instruction);

/* The edge of a block whose counter or guard the instruction uses, or NONE. */
uint32_t program_edge(const ProgramModule *module, const Instruction *instruction);

/* Whether the edge has been counted, but perhaps only by other code; see guards.h. */
bool program_edge_is_doubtful(const ProgramModule *module, uint32_t edge);
