#include "flow.h"

#include <string.h>

#include "jump-table.h"

/* The routine that is being read. */
typedef struct Reader {
    Flow *flow;
    const Program *program;
    const char *target;
    const ProgramModule *module;
    InstructionList instructions;
    TableJumpList jumps;
    size_t next_jump;
    size_t next_choice; /* of the module's guards */
    Callee *callees;    /* for each instruction */
    uint32_t *blocks;   /* for each instruction */
    bool *edge_counted; /* for each edge of the module, since the compiler may copy a block */
} Reader;

static bool is_jump(const Instruction *instruction) {
    return instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_BRANCH;
}

/* The index of the instruction of this routine to which it jumps, or -1. */
static int64_t local_target(const Reader *reader, const Instruction *instruction) {
    return is_jump(instruction) ? instruction_index(&reader->instructions, instruction->target) : -1;
}

static bool goes_on(const Instruction *instruction, Callee callee) {
    return instruction->kind == INSTRUCTION_PLAIN || instruction->kind == INSTRUCTION_BRANCH ||
           (instruction->kind == INSTRUCTION_CALL && callee.returns);
}

/* A block begins where a jump leads, and after anything that does not simply go on. */
static void number_blocks(Reader *reader) {
    const size_t count = reader->instructions.count;
    AUTO_FREE bool *begins = xcalloc(count + 1, sizeof *begins);
    uint32_t block = (uint32_t) reader->flow->blocks.count;

    for (size_t i = 0; i < count; i++) {
        const Instruction *instruction = &reader->instructions.items[i];
        const int64_t target = local_target(reader, instruction);
        if (target >= 0)
            begins[target] = true;
        reader->callees[i] = target < 0 && (instruction->target || instruction->data)
                                 ? program_callee(reader->program, reader->module, instruction)
                                 : (Callee){ .returns = true, .routine = NONE };
        begins[i + 1] |= is_jump(instruction) || !goes_on(instruction, reader->callees[i]);
    }
    LIST_FOREACH (jump, &reader->jumps)
        begins[jump->to] = true;
    for (size_t i = 0; i < count; i++) {
        block += i > 0 && begins[i];
        reader->blocks[i] = block;
    }
}

static void add_counter(Reader *reader, Block *block, const Instruction *instruction) {
    const uint32_t edge = program_edge(reader->module, instruction);
    const Module *results = reader->module->results;
    if (edge == NONE || program_edge_is_doubtful(reader->module, edge))
        return;

    const Counted counted = results->total[edge]                   ? COUNTED_REACHED
                            : results->first[edge] == RAN_AT_START ? COUNTED_AT_START
                                                                   : COUNTED_UNREACHED;
    if (block->counted == COUNTED_NOT)
        block->address = instruction->address;
    block->counted = MAX(block->counted, counted);
    if (counted == COUNTED_REACHED)
        block->reached_edge = edge;
    block->unreached += counted == COUNTED_UNREACHED && !reader->edge_counted[edge];
    reader->edge_counted[edge] = true;
}

/* A choice that was never made says nothing of whether its block has run. */
static void add_choices(Reader *reader, Block *block, const Instruction *instruction) {
    const Guards *guards = &reader->module->guards;
    const Module *results = reader->module->results;

    for (; reader->next_choice < guards->choices.count; reader->next_choice++) {
        const Choice *choice = &guards->choices.items[reader->next_choice];
        if (choice->address > instruction->address)
            return;
        block->unreached += !results->total[choice->edge] && results->first[choice->edge] != RAN_AT_START;
    }
}

static void add_link(const Reader *reader, const Instruction *instruction, LinkKind kind, uint32_t to) {
    LIST_ADD(&reader->flow->links, (Link){ instruction->address, to, kind });
}

static void add_links(Reader *reader, Block *block, uint32_t index) {
    const Instruction *instruction = &reader->instructions.items[index];
    const int64_t target = local_target(reader, instruction);
    const Callee callee = reader->callees[index];
    const size_t first_jump = reader->next_jump;

    for (; reader->next_jump < reader->jumps.count && reader->jumps.items[reader->next_jump].from == index;
         reader->next_jump++)
        add_link(reader, instruction, LINK_JUMP, reader->blocks[reader->jumps.items[reader->next_jump].to]);
    if (target >= 0)
        add_link(reader, instruction, LINK_JUMP, reader->blocks[target]);

    const bool is_tail_call = is_jump(instruction) && target < 0 && reader->next_jump == first_jump;
    const bool calls = is_tail_call || instruction->kind == INSTRUCTION_CALL;
    /* It names the routine for now, since that may have no blocks yet. */
    if (callee.routine != NONE)
        add_link(reader, instruction, calls ? LINK_CALL : LINK_POINTER, callee.routine);
    block->indirect_calls += calls && !callee.known;
    block->asks_for_input |= calls && callee.is_loop;
    block->returns |= is_tail_call || instruction->kind == INSTRUCTION_RETURN;

    if (index + 1 < reader->instructions.count && reader->blocks[index + 1] != reader->blocks[index] &&
        goes_on(instruction, callee))
        add_link(reader, instruction, LINK_JUMP, reader->blocks[index + 1]);
}

static bool names_target(const Reader *reader, const Instruction *instruction) {
    if (!reader->target || !instruction->data || instruction->accesses)
        return false;
    const char *text = code_bytes(&reader->module->code, instruction->data, strlen(reader->target) + 1);
    return text && memcmp(text, reader->target, strlen(reader->target) + 1) == 0;
}

static void read_routine(Reader *reader, uint32_t routine) {
    Flow *flow = reader->flow;

    guards_decode_function(&reader->module->code, reader->module->image,
                           reader->program->routines.items[routine].function, &reader->instructions);
    jump_tables_find(&reader->module->code, &reader->instructions, &reader->jumps);
    reader->next_jump = 0;
    reader->callees = xreallocarray(reader->callees, reader->instructions.count, sizeof *reader->callees);
    reader->blocks = xreallocarray(reader->blocks, reader->instructions.count, sizeof *reader->blocks);
    number_blocks(reader);

    for (uint32_t i = 0; i < reader->instructions.count; i++) {
        if (reader->blocks[i] == flow->blocks.count)
            LIST_ADD(&flow->blocks, (Block){ .address = reader->instructions.items[i].address,
                                             .routine = routine,
                                             .first_link = (uint32_t) flow->links.count,
                                             .reached_edge = NONE });
        Block *block = &flow->blocks.items[reader->blocks[i]];
        add_counter(reader, block, &reader->instructions.items[i]);
        add_choices(reader, block, &reader->instructions.items[i]);
        add_links(reader, block, i);
        block->names_target |= names_target(reader, &reader->instructions.items[i]);
        block->end_link = (uint32_t) flow->links.count;
    }
}

void flow_build(Flow *flow, const Program *program, const char *target) {
    Reader reader = { .flow = flow, .program = program, .target = target };

    flow->entries = xcalloc(program->routines.count + 1, sizeof *flow->entries);
    uint32_t routine = 0;
    for (uint32_t i = 0; i < program->modules.count; i++) {
        AUTO_FREE bool *edge_counted = xcalloc(program->modules.items[i].results->edges, sizeof(bool));
        reader.module = &program->modules.items[i];
        reader.edge_counted = edge_counted;
        reader.next_choice = 0;
        while (routine < program->routines.count && program->routines.items[routine].module == i) {
            read_routine(&reader, routine++);
            flow->entries[routine] = (uint32_t) flow->blocks.count;
        }
    }
    LIST_FOREACH (link, &flow->links)
        if (link->kind != LINK_JUMP)
            link->to = flow->entries[link->to];

    free(reader.instructions.items);
    free(reader.jumps.items);
    free(reader.callees);
    free(reader.blocks);
}

void flow_done(Flow *flow) {
    free(flow->blocks.items);
    free(flow->links.items);
    free(flow->entries);
    *flow = (Flow){ 0 };
}
