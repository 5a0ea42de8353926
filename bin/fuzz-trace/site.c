#include "site.h"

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

Scope *site_add_scope(Site *site) {
    site->scopes = xreallocarray(site->scopes, site->depth + 1, sizeof *site->scopes);
    site->scopes[site->depth] = (Scope){ 0 };
    return &site->scopes[site->depth++];
}

void site_done(Site *site) {
    for (size_t i = 0; i < site->depth; i++) {
        free(site->scopes[i].function);
        free(site->scopes[i].file);
    }
    free(site->scopes);
}

const char *site_function(const Site *site) {
    return site->scopes[0].function;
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

static void print_scope(const Site *site, const Scope *scope, Buffer *out) {
    if (scope->function)
        print_name(" in ", scope->function, out);
    else
        buffer_puts(out, " ");

    if (!scope->function || !scope->file) {
        print_name(" (", site->module, out);
        buffer_printf(out, "+0x%" PRIx64 ")", site->offset);
        return;
    }
    print_name(" ", scope->file, out);
    if (scope->line > 0)
        buffer_printf(out, ":%d", scope->line);
    if (scope->line > 0 && scope->column > 0)
        buffer_printf(out, ":%d", scope->column);
}

void site_print(const Site *site, size_t depth, unsigned *number, Buffer *out) {
    while (depth-- > 0 && *number < PRINTED_FRAMES_MAX) {
        buffer_printf(out, "    #%u 0x%" PRIx64, (*number)++, site->address);
        print_scope(site, &site->scopes[depth], out);
        buffer_puts(out, "\n");
    }
}
