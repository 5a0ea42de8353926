#include "guards.h"

#include "base/text.h"

#define COUNTING_FUNCTION "__sanitizer_cov_trace_pc_guard"

enum {
    /* Unoptimised code adds to the address of a function's guards within so many instructions of taking it.
     */
    ADDS_WITHIN = 4,
};

typedef struct Search {
    Guards *guards;
    const ElfImage *image;
    const CodeFunction *function;
    const CodeFunction **readers; /* for each guard, the last function that has it for a block */
    InstructionList instructions;
} Search;

static bool calls_to_count(const Code *code, const Instruction *call) {
    const CodePointer *import = decode_import(code, call);
    const CodeFunction *callee = code_function_at(code, import ? import->target : call->target);

    return streq_or_null(import && import->symbol ? import->symbol
                         : callee                 ? callee->name
                                                  : NULL,
                         COUNTING_FUNCTION);
}

void guards_decode_function(const Code *code, const ElfImage *image, const CodeFunction *function,
                            InstructionList *list) {
    Instruction *passes = NULL;
    uint64_t guard = 0;

    decode_function(code, function, list);
    if (!image->has_guards)
        return;
    LIST_FOREACH (instruction, list)
        if (instruction->kind != INSTRUCTION_PLAIN) {
            if (passes && calls_to_count(code, instruction)) {
                passes->data = guard;
                passes->accesses = true;
            }
            passes = NULL;
        } else if (!instruction->accesses &&
                   instruction->data - image->table < image->edges * sizeof(Guard)) {
            passes = instruction;
            guard = instruction->data;
        } else if (passes && instruction - passes <= ADDS_WITHIN && guard == passes->data)
            guard += (uint64_t) instruction->addend;
}

/* Is not below image->edges unless the address is a guard's. */
static uint64_t edge_at(const Search *search, uint64_t address) {
    const uint64_t offset = address - search->image->table;
    return offset % sizeof(Guard) == 0 ? offset / sizeof(Guard) : UINT64_MAX;
}

static bool is_own(const Search *search, uint64_t edge) {
    return edge < search->image->edges && search->readers[edge] == search->function;
}

/* Returns whether there are any. */
static bool find_blocks(Search *search) {
    bool found = false;

    LIST_FOREACH (instruction, &search->instructions) {
        const uint64_t edge = edge_at(search, instruction->data);
        if (!instruction->accesses || instruction->indexed || edge >= search->image->edges)
            continue;
        EdgePlace *place = &search->guards->places[edge];
        place->address = place->address ?: instruction->address;
        search->readers[edge] = search->function;
        found = true;
    }
    return found;
}

/* The address of the first guard is that of the table, which a harness may take to set the guards up. */
static void add_choice(const Search *search, const Instruction *instruction, uint64_t guard) {
    const uint64_t edge = edge_at(search, guard);
    if (edge > 0 && edge < search->image->edges && !is_own(search, edge))
        LIST_ADD(&search->guards->choices, (Choice){ instruction->address, (uint32_t) edge });
}

/* The code either indexes a pair of guards by the condition, or takes the address of each. It may reckon
 * those from the function's first guard, which is here called the base. */
static void find_choices(const Search *search) {
    const Instruction *base = NULL;
    uint64_t held[REGISTER_COUNT] = { 0 }; /* the base, for each register that it has been put in */

    LIST_FOREACH (instruction, &search->instructions) {
        const bool takes_base = !instruction->accesses && is_own(search, edge_at(search, instruction->data));
        const uint64_t indexed = instruction->offsets_at == NO_REGISTER ? 0 : held[instruction->offsets_at];
        const uint64_t pair = instruction->indexed ? instruction->data
                              : indexed            ? indexed + (uint64_t) instruction->addend
                                                   : 0;
        if (instruction->loads != NO_REGISTER)
            held[instruction->loads] = takes_base ? instruction->data : 0;

        if (pair && !is_own(search, edge_at(search, pair))) {
            add_choice(search, instruction, pair);
            add_choice(search, instruction, pair + sizeof(Guard));
        } else if (takes_base)
            base = instruction;
        else if (instruction->data && !instruction->accesses)
            add_choice(search, instruction, instruction->data);
        else if (base && instruction - base <= ADDS_WITHIN && instruction->offsets_at == NO_REGISTER)
            add_choice(search, instruction, base->data + (uint64_t) instruction->addend);
    }
}

static void settle_choices(const Search *search) {
    Guards *guards = search->guards;
    size_t kept = 0;

    LIST_FOREACH (choice, &guards->choices) {
        EdgePlace *place = &guards->places[choice->edge];
        if (search->readers[choice->edge]) {
            guards->ambiguous[choice->edge] = true;
            place->address = 0;
        } else if (place->address == 0) {
            place->address = choice->address;
            guards->choices.items[kept++] = *choice;
        }
    }
    guards->choices.count = kept;
}

void guards_find(Guards *guards, const Code *code, const ElfImage *image) {
    Search search = { .guards = guards, .image = image };

    *guards = (Guards){ .places = xcalloc(image->edges, sizeof(EdgePlace)),
                        .ambiguous = xcalloc(image->edges, sizeof(bool)) };
    search.readers = xcalloc(image->edges, sizeof(CodeFunction *));
    LIST_FOREACH (function, &code->functions) {
        search.function = function;
        guards_decode_function(code, image, function, &search.instructions);
        if (find_blocks(&search))
            find_choices(&search);
    }
    settle_choices(&search);
    free(search.instructions.items);
    free(search.readers);
}

void guards_done(Guards *guards) {
    free(guards->places);
    free(guards->ambiguous);
    free(guards->choices.items);
}

EdgePlace *guards_find_places(const ElfImage *image) {
    CLEANUP(code_done) Code code = { 0 };
    CLEANUP(guards_done) Guards guards = { 0 };
    Error ignored;

    if (code_open(&code, image->path, &ignored) == 0)
        guards_find(&guards, &code, image);
    return TAKE(guards.places);
}
