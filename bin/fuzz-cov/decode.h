/* Instructions of x86-64, as far as following the flow of control needs them. */
#pragma once

#include "code.h"

typedef enum InstructionKind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_CALL,
    INSTRUCTION_JUMP,
    INSTRUCTION_BRANCH, /* a jump on a condition */
    INSTRUCTION_RETURN,
    INSTRUCTION_TRAP, /* nothing runs after it */
} InstructionKind;

enum {
    REGISTER_COUNT = 16,
    NO_REGISTER = -1,
};

typedef struct Instruction {
    uint64_t address;
    uint64_t target; /* of a call or a jump; 0 if that is in a register or in memory */
    uint64_t data;   /* the fixed address that an operand names, or 0 */
    InstructionKind kind;
    bool accesses; /* it reads or writes at data, and does not just take the address */
    bool indexed;  /* it adds a register to data first */
    int8_t loads;  /* the register into which it puts the address data */
    int8_t
        offsets_at; /* if it reads from an array of signed 32-bit numbers, the register that points to that */
    int32_t addend; /* the constant that it adds to offsets_at, or to a 64-bit register; or 0 */
} Instruction;

typedef LIST_OF(Instruction) InstructionList;

/* Replaces what list holds. Bytes that are no instruction are passed over. The caller frees list->items. */
void decode_function(const Code *code, const CodeFunction *function, InstructionList *list);

/* The pointer of the GOT that the instruction uses, itself or through a stub that it jumps to; or NULL. */
const CodePointer *decode_import(const Code *code, const Instruction *instruction);
