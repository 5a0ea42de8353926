#include "location.h"

#include <inttypes.h>

/* demangle.h needs nothing of libiberty.h, which declares basename() and functions with names like ours. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <libiberty/demangle.h>

#include "base/text.h"

void addresses_add(Addresses *addresses, uint64_t address) {
    addresses->items = xreallocarray(addresses->items, addresses->count + 1, sizeof *addresses->items);
    addresses->items[addresses->count++] = address;
}

void addresses_done(Addresses *addresses) {
    free(addresses->items);
}

FunctionScope *location_add_scope(Location *location) {
    location->scopes = xreallocarray(location->scopes, location->depth + 1, sizeof *location->scopes);
    location->scopes[location->depth] = (FunctionScope){ 0 };
    return &location->scopes[location->depth++];
}

void location_done(Location *location) {
    for (size_t i = 0; i < location->depth; i++) {
        free(location->scopes[i].function);
        free(location->scopes[i].file);
    }
    free(location->scopes);
}

const char *location_function(const Location *location) {
    return location->scopes[0].function;
}

char *symbol_demangle(const char *symbol) {
    char *name = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
    return name ? name : xstrdup(symbol);
}

/* Names come from the target, and must stay on their line. */
static void print_name(const char *before, const char *name, Buffer *out) {
    AUTO_FREE char *safe = text_printable(name);
    buffer_printf(out, "%s%s", before, safe);
}

static void print_scope(const Location *location, const FunctionScope *scope, Buffer *out) {
    if (scope->function)
        print_name(" in ", scope->function, out);
    else
        buffer_puts(out, " ");

    if (!scope->function || !scope->file) {
        print_name(" (", location->module, out);
        buffer_printf(out, "+0x%" PRIx64 ")", location->offset);
        return;
    }
    print_name(" ", scope->file, out);
    if (scope->line > 0)
        buffer_printf(out, ":%d", scope->line);
    if (scope->line > 0 && scope->column > 0)
        buffer_printf(out, ":%d", scope->column);
}

void location_print(const Location *location, size_t depth, unsigned *number, Buffer *out) {
    while (depth-- > 0 && *number < PRINTED_FRAMES_MAX) {
        buffer_printf(out, "    #%u 0x%" PRIx64, (*number)++, location->address);
        print_scope(location, &location->scopes[depth], out);
        buffer_puts(out, "\n");
    }
}
