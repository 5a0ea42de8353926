/* Where a switch leads that was compiled to a jump through a table. */
#pragma once

#include "decode.h"

/* Both are indexes into the function's instructions. */
typedef struct TableJump {
    uint32_t from, to;
} TableJump;

typedef LIST_OF(TableJump) TableJumpList;

/* Replaces what jumps holds, in the order of from. A jump through a pointer that is no switch has none. */
void jump_tables_find(const Code *code, const InstructionList *function, TableJumpList *jumps);

/* The index of the instruction that begins at address, or -1. */
int64_t instruction_index(const InstructionList *function, uint64_t address);
