/* The machine code of an x86-64 ELF file: its functions, and the pointers to them that its data holds.
 * Stripping takes away only the names. Addresses are those of the file, before it is loaded. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/list.h"

typedef struct CodeFunction {
    uint64_t address, size;
    const char *name; /* mangled; NULL if it has none */
} CodeFunction;

typedef enum SectionRole {
    SECTION_CODE,
    SECTION_STUBS, /* the PLT, whose stubs jump through the GOT */
    SECTION_GOT,   /* the loader's pointers, through which code makes what are direct calls in its source */
    SECTION_CONSTRUCTORS, /* pointers to what runs before and after main() */
    SECTION_DATA,
    SECTION_OTHER,
} SectionRole;

typedef struct CodeSection {
    uint64_t address, size;
    const uint8_t *bytes;
    SectionRole role;
} CodeSection;

/* A pointer in the file's data. It has a target, or the name of a symbol that the loader looks up. */
typedef struct CodePointer {
    uint64_t address, target;
    const char *symbol;
    SectionRole role; /* of the section that holds it */
} CodePointer;

/* Start it as { 0 }. */
typedef struct Code {
    Elf *elf;
    bool fixed; /* it is not position-independent, so a number in an instruction may be an address */
    LIST_OF(CodeSection) sections;
    LIST_OF(CodeFunction) functions; /* by address, and none overlaps the next */
    LIST_OF(CodeFunction) exports;   /* what other modules can call */
    LIST_OF(CodePointer) pointers;   /* by address */
} Code;

/* -ENOTSUP if the file is for another architecture, or -EBADMSG if it is damaged. */
int code_open(Code *code, const char *path, Error *error);
void code_done(Code *code);

/* Each returns NULL if there is none. A function or a section may have begun before the address. */
const CodeFunction *code_function_at(const Code *code, uint64_t address);
const CodeSection *code_section_at(const Code *code, uint64_t address);
const CodePointer *code_pointer_at(const Code *code, uint64_t address);

/* NULL unless one section holds all of those bytes. */
const void *code_bytes(const Code *code, uint64_t address, uint64_t size);
