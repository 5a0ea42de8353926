#include "unwinder.h"

#include <fcntl.h>
#include <search.h>

#include "base/text.h"
#include "debuginfo.h"
#include "machine.h"

struct Unwinder {
    pid_t tid;
    Dwfl *dwfl;
    Dwfl_Module **modules;
    size_t module_count;
    void *locations; /* a tree of tsearch(3) */
};

/* What libdw keeps for us with each module. */
typedef struct ModuleData {
    pid_t tid;
    DebugInfo *debuginfo; /* NULL until it is needed */
} ModuleData;

void backtrace_done(Backtrace *stack) {
    free(stack->frames);
}

static ModuleData *data_of(Dwfl_Module *module) {
    void **data;
    (void) dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    return *data;
}

static DebugInfo *debuginfo_of(Dwfl_Module *module) {
    ModuleData *data = data_of(module);
    if (!data->debuginfo)
        data->debuginfo = debuginfo_new(module);
    return data->debuginfo;
}

/* The process may be in a sandbox, with files other than ours. */
static int open_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, char **ret_path,
                       Elf **ret_elf) {
    if (name[0] != '/' || endswith(name, " (deleted)"))
        return dwfl_linux_proc_find_elf(module, data, name, base, ret_path, ret_elf);
    AUTO_FREE char *path = xasprintf("/proc/%d/root%s", data_of(module)->tid, name);
    return dwfl_linux_proc_find_elf(module, data, path, base, ret_path, ret_elf);
}

static int add_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, void *context) {
    Unwinder *unwinder = context;
    ModuleData *ours = xcalloc(1, sizeof *ours);

    (void) name, (void) base;
    ours->tid = unwinder->tid;
    *data = ours;
    unwinder->modules = xreallocarray(unwinder->modules, unwinder->module_count + 1, sizeof(Dwfl_Module *));
    unwinder->modules[unwinder->module_count++] = module;
    return DWARF_CB_OK;
}

Unwinder *unwinder_new(pid_t tid) {
    /* Look for debug files only beside the module. The system's are slow to read, and hold nothing of the
     * target. */
    static char debug_folders[] = ":.debug", *debug_path = debug_folders;
    static const Dwfl_Callbacks callbacks = {
        .find_elf = open_module,
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .debuginfo_path = &debug_path,
    };
    CLEANUP(unwinder_freep) Unwinder *unwinder = xcalloc(1, sizeof *unwinder);

    (void) unsetenv("DEBUGINFOD_URLS");
    unwinder->tid = tid;
    unwinder->dwfl = must_have(dwfl_begin(&callbacks));
    if (dwfl_linux_proc_report(unwinder->dwfl, tid) != 0 || dwfl_report_end(unwinder->dwfl, NULL, NULL) != 0)
        return NULL;
    (void) dwfl_getmodules(unwinder->dwfl, add_module, unwinder, 0);
    return dwfl_linux_proc_attach(unwinder->dwfl, tid, true) == 0 ? TAKE(unwinder) : NULL;
}

static void location_free(void *location) {
    location_done(location);
    free(location);
}

void unwinder_free(Unwinder *unwinder) {
    if (!unwinder)
        return;
    for (size_t i = 0; i < unwinder->module_count; i++) {
        ModuleData *data = data_of(unwinder->modules[i]);
        debuginfo_free(data->debuginfo);
        free(data);
    }
    free(unwinder->modules);
    tdestroy(unwinder->locations, location_free);
    dwfl_end(unwinder->dwfl);
    free(unwinder);
}

static char *function_at(Dwfl_Module *module, uint64_t address) {
    GElf_Off offset;
    GElf_Sym entry;
    const char *symbol = dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL);
    /* In a stripped module, the nearest symbol is that of some other function. */
    if (!symbol || offset >= entry.st_size)
        return NULL;
    /* gcc moves the unlikely part of f to f.cold, which is still the same call of f. */
    AUTO_FREE char *whole =
        xstrndup(symbol, strlen(symbol) - (endswith(symbol, ".cold") ? strlen(".cold") : 0));
    return symbol_demangle(whole);
}

static bool is_covered(Dwfl_Module *module, Dwarf_CFI *(*table_of)(Dwfl_Module *, Dwarf_Addr *),
                       uint64_t address) {
    AUTO_FREE Dwarf_Frame *rules = NULL;
    Dwarf_Addr bias;
    Dwarf_CFI *table = table_of(module, &bias);
    return table && dwarf_cfi_addrframe(table, address - bias, &rules) == 0;
}

/* The module's code from address to the end of its section, or NULL. */
static const unsigned char *code_at(Dwfl_Module *module, uint64_t address, size_t *ret_size) {
    Dwarf_Addr offset = address, bias;
    Elf_Scn *section = dwfl_module_address_section(module, &offset, &bias);
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || offset >= data->d_size)
        return NULL;
    *ret_size = data->d_size - offset;
    return (const unsigned char *) data->d_buf + offset;
}

/* clang moves two kinds of instruction into the loop of an inlined function, and leaves them a line of the
 * caller: a comparison that a jump needs, as in UBSan's checks, and the arguments that two calls share. */
static bool was_moved_into_inlined(Dwfl_Module *module, const Location *location) {
    CLEANUP(location_done) Location next = { .address = debuginfo_next_line(debuginfo_of(module),
                                                                            location->address) };
    const size_t line_size = next.address - location->address;
    size_t size;

    const unsigned char *code = next.address != 0 ? code_at(module, location->address, &size) : NULL;
    if (!code || line_size >= size)
        return false;
    if (!machine_only_copies(code, line_size) &&
        !machine_is_conditional_jump(code + line_size, size - line_size))
        return false;
    (void) location_add_scope(&next);
    debuginfo_describe(debuginfo_of(module), &next);
    return next.depth > location->depth;
}

static Location *location_new(Dwfl_Module *module, uint64_t address) {
    Location *location = xcalloc(1, sizeof *location);
    Dwarf_Addr bias = 0;

    (void) dwfl_module_getelf(module, &bias);
    location->address = address;
    location->module = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    location->offset = address - bias;
    location->unwindable =
        is_covered(module, dwfl_module_eh_cfi, address) || is_covered(module, dwfl_module_dwarf_cfi, address);
    location_add_scope(location)->function = function_at(module, address);
    debuginfo_describe(debuginfo_of(module), location);
    /* Code that the optimiser made up, or merged from several places, has no line. */
    location->misplaced =
        location->scopes[location->depth - 1].line == 0 || was_moved_into_inlined(module, location);
    return location;
}

static int compare_locations(const void *a, const void *b) {
    const uint64_t left = ((const Location *) a)->address, right = ((const Location *) b)->address;
    return (left > right) - (left < right);
}

/* libdw takes an address past the last module for that module's. */
static Dwfl_Module *module_at(const Unwinder *unwinder, uint64_t address) {
    Dwfl_Module *module = dwfl_addrmodule(unwinder->dwfl, address);
    Dwarf_Addr start, end;
    if (!module || !dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL))
        return NULL;
    return start <= address && address < end ? module : NULL;
}

static const Location *location_at(Unwinder *unwinder, uint64_t address) {
    Location *const *known =
        tfind(&(Location){ .address = address }, &unwinder->locations, compare_locations);
    if (known)
        return *known;
    Dwfl_Module *module = module_at(unwinder, address);
    if (!module)
        return NULL;
    Location *location = location_new(module, address);
    (void) must_have(tsearch(location, &unwinder->locations, compare_locations));
    return location;
}

typedef struct Walk {
    Unwinder *unwinder;
    size_t limit;
    Backtrace stack;
} Walk;

static int add_frame(Dwfl_Frame *state, void *context) {
    Walk *walk = context;
    Backtrace *stack = &walk->stack;
    Dwarf_Addr pc;
    bool interrupted;

    if (!dwfl_frame_pc(state, &pc, &interrupted))
        return DWARF_CB_ABORT;
    const Location *location = location_at(walk->unwinder, interrupted ? pc : pc - 1);
    if (!location)
        return DWARF_CB_ABORT;
    (void) dwfl_frame_reg(state, MACHINE_DWARF_STACK_POINTER, &stack->base);
    stack->frames = xreallocarray(stack->frames, stack->count + 1, sizeof *stack->frames);
    stack->frames[stack->count++] = (StackFrame){ .location = location, .calling = !interrupted };
    return stack->count < walk->limit ? DWARF_CB_OK : DWARF_CB_ABORT;
}

Backtrace unwinder_read_stack(Unwinder *unwinder, pid_t tid, size_t limit) {
    Walk walk = { .unwinder = unwinder, .limit = limit };

    /* The result is ignored, since libdw often reports an error at the end of a complete stack. */
    (void) dwfl_getthread_frames(unwinder->dwfl, tid, add_frame, &walk);
    for (size_t i = 0; i < walk.stack.count / 2; i++) {
        StackFrame *inner = &walk.stack.frames[i], *outer = &walk.stack.frames[walk.stack.count - 1 - i];
        const StackFrame kept = *inner;
        *inner = *outer;
        *outer = kept;
    }
    return walk.stack;
}

void unwinder_list_lines(Unwinder *unwinder, const Location *location, Addresses *lines) {
    debuginfo_list_lines(debuginfo_of(module_at(unwinder, location->address)), location->address, lines);
}

void unwinder_list_functions(Unwinder *unwinder, const char *symbol, Addresses *functions) {
    for (size_t i = 0; i < unwinder->module_count; i++)
        for (int index = dwfl_module_getsymtab(unwinder->modules[i]); index-- > 0;) {
            GElf_Sym entry;
            GElf_Addr address;
            const char *name =
                dwfl_module_getsym_info(unwinder->modules[i], index, &entry, &address, NULL, NULL, NULL);
            if (name && entry.st_size > 0 && GELF_ST_TYPE(entry.st_info) == STT_FUNC && streq(name, symbol))
                addresses_add(functions, address);
        }
}
