/* Position-independent code has a table of 32-bit offsets from the table's own start, whose address it loads
 * into a register, often long before the jump. Other code has a table of addresses, and names it as it reads
 * an entry. Neither says how long the table is: it ends where the next datum begins, or with the first entry
 * that leads to no instruction of the function. */
#include "jump-table.h"

#include <string.h>

typedef struct Search {
    const Code *code;
    const InstructionList *function;
    LIST_OF(uint64_t) data; /* every address that the function names, sorted */
    TableJumpList *jumps;
} Search;

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *) a, *(const uint64_t *) b);
}

static int find_instruction(const void *address, const void *instruction) {
    return COMPARE(*(const uint64_t *) address, ((const Instruction *) instruction)->address);
}

int64_t instruction_index(const InstructionList *function, uint64_t address) {
    const Instruction *found = LIST_FIND(function, &address, find_instruction);
    return found ? found - function->items : -1;
}

/* Returns whether there is a table at that address. */
static bool add_table(Search *search, uint32_t from, uint64_t table, bool of_offsets) {
    const size_t size = of_offsets ? sizeof(int32_t) : sizeof(uint64_t), before = search->jumps->count;

    for (uint64_t at = table; at == table || !LIST_FIND(&search->data, &at, compare_numbers); at += size) {
        const void *entry = code_bytes(search->code, at, size);
        uint64_t target;
        int32_t offset;
        if (!entry)
            break;
        memcpy(of_offsets ? (void *) &offset : &target, entry, size);
        const int64_t to =
            instruction_index(search->function, of_offsets ? table + (uint64_t) offset : target);
        if (to < 0)
            break;
        LIST_ADD(search->jumps, (TableJump){ from, (uint32_t) to });
    }
    return search->jumps->count > before;
}

/* The register was loaded where we did not see it, so any of the function's tables may be meant. */
static void add_every_table(Search *search, uint32_t from) {
    LIST_FOREACH (address, &search->data)
        if (address == search->data.items || address[-1] != *address)
            (void) add_table(search, from, *address, true);
}

void jump_tables_find(const Code *code, const InstructionList *function, TableJumpList *jumps) {
    Search search = { .code = code, .function = function, .jumps = jumps };
    uint64_t registers[REGISTER_COUNT] = { 0 }, table = 0;
    bool of_offsets = false;

    jumps->count = 0;
    LIST_FOREACH (instruction, function)
        if (instruction->data)
            LIST_ADD(&search.data, instruction->data);
    LIST_SORT(&search.data, compare_numbers);

    LIST_FOREACH (instruction, function) {
        const uint32_t index = (uint32_t) (instruction - function->items);
        if (instruction->loads != NO_REGISTER)
            registers[instruction->loads] = instruction->data;
        if (instruction->offsets_at != NO_REGISTER || instruction->indexed) {
            of_offsets = !instruction->indexed;
            table = of_offsets ? registers[instruction->offsets_at] : instruction->data;
        }
        if (instruction->kind == INSTRUCTION_JUMP && !instruction->target &&
            !add_table(&search, index, table, of_offsets) && of_offsets)
            add_every_table(&search, index);
        if (instruction->kind != INSTRUCTION_PLAIN) {
            table = 0;
            of_offsets = false;
        }
    }
    free(search.data.items);
}
