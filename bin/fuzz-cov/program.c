#include "program.h"

#include <fnmatch.h>

#include "base/text.h"

typedef struct FunctionFacts {
    uint32_t routine;
    bool returns, is_loop;
} FunctionFacts;

/* What follows a call to one of these is other code. Their own code is in a library, or could return if it
 * were called otherwise than the compiler does. */
static const char *const never_return[] = {
    "__asan_report_load?",
    "__asan_report_load16",
    "__asan_report_load_n",
    "__asan_report_store?",
    "__asan_report_store16",
    "__asan_report_store_n",
    "__ubsan_handle_*_abort",
    "__ubsan_handle_builtin_unreachable",
    "__ubsan_handle_missing_return",
    "__msan_warning*_noreturn",
    "abort",
    "exit",
    "_[eE]xit",
    "*longjmp",
    "__longjmp_chk",
    "__assert_fail",
    "__stack_chk_fail",
    "_Unwind_Resume",
    "__cxa_throw*",
    "__cxa_rethrow",
    "__cxa_bad_*",
    "__interceptor_*longjmp",
    "__interceptor___cxa_*throw",
    "_ZSt*__throw_*",
    "_ZSt9terminatev",
};

static const char *const called_by_engine[] = {
    "LLVMFuzzerInitialize",
    "LLVMFuzzerCustomMutator",
    "LLVMFuzzerCustomCrossOver",
};

static bool may_return(const char *name) {
    for (size_t i = 0; name && i < ARRAY_SIZE(never_return); i++)
        if (fnmatch(never_return[i], name, 0) == 0)
            return false;
    return true;
}

uint32_t program_edge(const ProgramModule *module, const Instruction *instruction) {
    const ElfImage *image = module->image;
    const uint64_t edge = (instruction->data - image->table) / elf_image_entry_size(image);
    const bool is_choice = image->has_guards && instruction->indexed;

    return instruction->accesses && !is_choice && edge < image->edges - image->go_edges ? (uint32_t) edge
                                                                                        : NONE;
}

bool program_edge_is_doubtful(const ProgramModule *module, uint32_t edge) {
    return module->image->has_guards && module->guards.ambiguous[edge] &&
           (module->results->total[edge] || module->results->first[edge] == RAN_AT_START);
}

static Callee callee_at(const ProgramModule *module, uint64_t address) {
    const CodeFunction *function = code_function_at(&module->code, address);
    if (!function || function->address != address)
        return (Callee){ .returns = true, .routine = NONE };
    const FunctionFacts *facts = &module->facts[function - module->code.functions.items];
    return (Callee){ true, facts->returns, facts->routine, facts->is_loop };
}

static Callee callee_of_pointer(const Program *program, const ProgramModule *module,
                                const CodePointer *pointer) {
    if (!pointer->symbol)
        return callee_at(module, pointer->target);
    const int64_t routine = json_get_count(program->exports, pointer->symbol);
    if (routine == ABSENT)
        return (Callee){ true, may_return(pointer->symbol), NONE, false };
    const Routine *found = &program->routines.items[routine];
    return callee_at(&program->modules.items[found->module], found->function->address);
}

Callee program_callee(const Program *program, const ProgramModule *module, const Instruction *instruction) {
    const CodePointer *import = decode_import(&module->code, instruction);
    if (import)
        return callee_of_pointer(program, module, import);
    Callee callee = callee_at(module, instruction->target ?: instruction->accesses ? 0 : instruction->data);
    callee.known |= instruction->target != 0;
    return callee;
}

static bool leaves(const CodeFunction *function, const Instruction *instruction) {
    return instruction->kind == INSTRUCTION_RETURN ||
           ((instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_BRANCH) &&
            instruction->target - function->address >= function->size);
}

static FunctionFacts survey_function(Program *program, uint32_t index, const CodeFunction *function,
                                     const InstructionList *instructions) {
    const ProgramModule *module = &program->modules.items[index];
    Routine routine = { .function = function, .module = index };
    bool counted = false, returns = false;

    LIST_FOREACH (instruction, instructions) {
        const uint32_t edge = program_edge(module, instruction);
        counted |= edge != NONE;
        routine.ran |=
            edge != NONE && module->results->total[edge] && !program_edge_is_doubtful(module, edge);
        returns |= leaves(function, instruction);
    }
    routine.starts_up =
        function->name && name_lookup(called_by_engine, ARRAY_SIZE(called_by_engine), function->name) >= 0;
    if (counted)
        LIST_ADD(&program->routines, routine);
    return (FunctionFacts){ counted ? (uint32_t) program->routines.count - 1 : NONE,
                            returns && may_return(function->name),
                            streq_or_null(function->name, AFLPP_LOOP) };
}

/* Several modules may define a symbol, as for C++'s inline functions. One that ran is the loader's choice. */
static void add_exports(Program *program, const ProgramModule *module) {
    LIST_FOREACH (function, &module->code.exports) {
        const uint32_t routine = callee_at(module, function->address).routine;
        if (routine != NONE &&
            (program->routines.items[routine].ran || !json_object_get(program->exports, function->name)))
            (void) json_object_set_new_nocheck(program->exports, function->name, json_integer(routine));
    }
}

static int load_module(Program *program, const Results *results, uint32_t index, Error *error) {
    ProgramModule *module = &program->modules.items[index];
    InstructionList instructions = { 0 };

    module->results = &results->modules[index];
    AUTO_FREE char *path = results_object(results, module->results);
    const int r = code_open(&module->code, path, error) ?: elf_image_read(path, &module->image, error);
    if (r < 0)
        return r;
    if (module->image->edges != module->results->edges)
        return error_set(error, -EBADMSG, "%s is not the file that was measured", path);

    if (module->image->has_guards)
        guards_find(&module->guards, &module->code, module->image);
    module->facts = xcalloc(module->code.functions.count + 1, sizeof *module->facts);
    LIST_FOREACH (function, &module->code.functions) {
        guards_decode_function(&module->code, module->image, function, &instructions);
        module->facts[function - module->code.functions.items] =
            survey_function(program, index, function, &instructions);
    }
    free(instructions.items);
    add_exports(program, module);
    return 0;
}

/* Nothing tells whether code without counters has run, so what it calls may be called at any time. */
static void follow_uncounted_code(Program *program, const ProgramModule *module) {
    InstructionList instructions = { 0 };

    LIST_FOREACH (function, &module->code.functions) {
        if (module->facts[function - module->code.functions.items].routine != NONE)
            continue;
        decode_function(&module->code, function, &instructions);
        LIST_FOREACH (instruction, &instructions) {
            const uint32_t routine = instruction->target || instruction->data
                                         ? program_callee(program, module, instruction).routine
                                         : NONE;
            if (routine != NONE)
                program->routines.items[routine].pointed_to = true;
        }
    }
    free(instructions.items);
}

static void follow_data(Program *program, const ProgramModule *module) {
    LIST_FOREACH (pointer, &module->code.pointers) {
        const uint32_t routine = callee_of_pointer(program, module, pointer).routine;
        if (routine == NONE)
            continue;
        program->routines.items[routine].pointed_to |= pointer->role == SECTION_DATA;
        program->routines.items[routine].starts_up |= pointer->role == SECTION_CONSTRUCTORS;
    }
}

int program_load(Program *program, const Results *results, Error *error) {
    program->exports = must_have(json_object());
    program->modules.items = xcalloc(results->count, sizeof *program->modules.items);
    while (program->modules.count < results->count) {
        const int r = load_module(program, results, (uint32_t) program->modules.count++, error);
        if (r < 0)
            return r;
    }
    LIST_FOREACH (module, &program->modules) {
        follow_uncounted_code(program, module);
        follow_data(program, module);
    }
    return 0;
}

void program_done(Program *program) {
    LIST_FOREACH (module, &program->modules) {
        code_done(&module->code);
        elf_image_freep(&module->image);
        guards_done(&module->guards);
        free(module->facts);
    }
    free(program->modules.items);
    free(program->routines.items);
    json_decref(program->exports);
    *program = (Program){ 0 };
}
