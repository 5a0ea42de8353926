/* libdw's own search for an address needs .debug_aranges, which clang does not write, and passes by the
 * functions within namespaces. So we list the ranges of units and functions ourselves. */
#include "debuginfo.h"

#include <dwarf.h>

enum {
    NESTING_MAX = 256
};

typedef struct Range Range;

typedef struct Ranges {
    Range *items;
    size_t count;
} Ranges;

/* A stretch of the code of a unit or a function. */
struct Range {
    Dwarf_Addr start, end;
    Dwarf_Die die;
};

typedef struct Unit {
    Dwarf_Die die;
    Ranges functions;
} Unit;

struct DebugInfo {
    Dwarf_Addr bias;
    Ranges unit_ranges;
    Unit *units; /* those that we have looked into */
    size_t unit_count;
};

static void ranges_add(Ranges *ranges, Dwarf_Die *die) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        /* The linker leaves what it has discarded at address 0. */
        if (start == 0)
            continue;
        ranges->items = xreallocarray(ranges->items, ranges->count + 1, sizeof *ranges->items);
        ranges->items[ranges->count++] = (Range){ start, end, *die };
    }
}

static Dwarf_Die *ranges_find(const Ranges *ranges, Dwarf_Addr address) {
    for (size_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].start <= address && address < ranges->items[i].end)
            return &ranges->items[i].die;
    return NULL;
}

DebugInfo *debuginfo_new(Dwfl_Module *module) {
    DebugInfo *info = xcalloc(1, sizeof *info);
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &info->bias));)
        ranges_add(&info->unit_ranges, unit);
    return info;
}

void debuginfo_free(DebugInfo *info) {
    if (!info)
        return;
    for (size_t i = 0; i < info->unit_count; i++)
        free(info->units[i].functions.items);
    free(info->units);
    free(info->unit_ranges.items);
    free(info);
}

static void list_functions(Dwarf_Die *parent, unsigned nesting, Ranges *functions) {
    Dwarf_Die die;
    if (nesting == NESTING_MAX || dwarf_child(parent, &die) != 0)
        return;
    do {
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            ranges_add(functions, &die);
        list_functions(&die, nesting + 1, functions);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static Unit *find_unit(DebugInfo *info, Dwarf_Addr address) {
    const Dwarf_Die *die = ranges_find(&info->unit_ranges, address);
    if (!die)
        return NULL;
    for (size_t i = 0; i < info->unit_count; i++)
        if (info->units[i].die.addr == die->addr)
            return &info->units[i];

    info->units = xreallocarray(info->units, info->unit_count + 1, sizeof *info->units);
    Unit *unit = &info->units[info->unit_count++];
    *unit = (Unit){ .die = *die };
    list_functions(&unit->die, 0, &unit->functions);
    return unit;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static int number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (int) value : 0;
}

static char *function_name(Dwarf_Die *die) {
    const char *symbol = text_of(die, DW_AT_linkage_name);
    if (!symbol)
        symbol = text_of(die, DW_AT_MIPS_linkage_name); /* what it was called before DWARF 4 */
    return symbol ? symbol_demangle(symbol) : xstrdup(text_of(die, DW_AT_name));
}

static char *file_path(Unit *unit, const char *file) {
    const char *directory = text_of(&unit->die, DW_AT_comp_dir);
    if (file && file[0] != '/' && directory && directory[0] == '/')
        return xasprintf("%s/%s", directory, file);
    return xstrdup(file);
}

static void place_at_call(FunctionScope *scope, Unit *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
        scope->file =
            file_path(unit, dwarf_filesrc(files, (size_t) number_of(inlined, DW_AT_call_file), NULL, NULL));
    scope->line = number_of(inlined, DW_AT_call_line);
    scope->column = number_of(inlined, DW_AT_call_column);
}

static void place_at_address(FunctionScope *scope, Unit *unit, Dwarf_Addr address) {
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    if (!row)
        return;
    scope->file = file_path(unit, dwarf_linesrc(row, NULL, NULL));
    (void) dwarf_lineno(row, &scope->line);
    (void) dwarf_linecol(row, &scope->column);
}

/* Moves *die to the block or the inlined call within it that holds address. */
static bool descend(Dwarf_Die *die, Dwarf_Addr address) {
    for (int r = dwarf_child(die, die); r == 0; r = dwarf_siblingof(die, die))
        if (dwarf_haspc(die, address) == 1)
            return true;
    return false;
}

void debuginfo_describe(DebugInfo *info, Location *location) {
    const Dwarf_Addr address = location->address - info->bias;
    Unit *unit = find_unit(info, address);
    if (!unit)
        return;

    FunctionScope *scope = &location->scopes[0];
    const Dwarf_Die *function = ranges_find(&unit->functions, address);
    if (function) {
        Dwarf_Die die = *function;
        if (!scope->function)
            scope->function = function_name(&die);
        while (descend(&die, address)) {
            if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
                continue;
            place_at_call(scope, unit, &die);
            scope = location_add_scope(location);
            scope->function = function_name(&die);
        }
    }
    place_at_address(scope, unit, address);
}

uint64_t debuginfo_next_line(DebugInfo *info, uint64_t address) {
    Unit *unit = find_unit(info, address - info->bias);
    Dwarf_Lines *rows;
    Dwarf_Addr start;
    size_t count;

    if (!unit || dwarf_getsrclines(&unit->die, &rows, &count) != 0)
        return 0;
    /* libdw has sorted them by address. */
    for (size_t i = 0; i < count; i++)
        if (dwarf_lineaddr(dwarf_onesrcline(rows, i), &start) == 0 && start + info->bias > address)
            return start + info->bias;
    return 0;
}

void debuginfo_list_lines(DebugInfo *info, uint64_t address, Addresses *lines) {
    Unit *unit = find_unit(info, address - info->bias);
    Dwarf_Die *function = unit ? ranges_find(&unit->functions, address - info->bias) : NULL;
    Ranges code = { 0 };
    Dwarf_Lines *rows;
    size_t count;

    if (!function || dwarf_getsrclines(&unit->die, &rows, &count) != 0)
        return;
    ranges_add(&code, function);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr start;
        bool past_end;
        int line;
        if (dwarf_lineaddr(row, &start) == 0 && ranges_find(&code, start) && dwarf_lineno(row, &line) == 0 &&
            line > 0 && dwarf_lineendsequence(row, &past_end) == 0 && !past_end)
            addresses_add(lines, start + info->bias);
    }
    free(code.items);
}
