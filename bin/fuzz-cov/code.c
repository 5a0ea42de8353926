#include "code.h"

#include <fcntl.h>

#include "base/text.h"

const CodeSection *code_section_at(const Code *code, uint64_t address) {
    LIST_FOREACH (section, &code->sections)
        if (address - section->address < section->size)
            return section;
    return NULL;
}

const void *code_bytes(const Code *code, uint64_t address, uint64_t size) {
    const CodeSection *section = code_section_at(code, address);
    return section && size <= section->size - (address - section->address)
               ? section->bytes + (address - section->address)
               : NULL;
}

static int find_function(const void *key, const void *item) {
    const uint64_t address = *(const uint64_t *) key;
    const CodeFunction *function = item;
    return address < function->address ? -1 : address - function->address >= function->size;
}

const CodeFunction *code_function_at(const Code *code, uint64_t address) {
    return LIST_FIND(&code->functions, &address, find_function);
}

static int compare_pointers(const void *a, const void *b) {
    return COMPARE(((const CodePointer *) a)->address, ((const CodePointer *) b)->address);
}

const CodePointer *code_pointer_at(const Code *code, uint64_t address) {
    return LIST_FIND(&code->pointers, &(CodePointer){ .address = address }, compare_pointers);
}

static SectionRole role_of(const char *name, const GElf_Shdr *header) {
    if (header->sh_flags & SHF_EXECINSTR)
        return startswith(name, ".plt") ? SECTION_STUBS : SECTION_CODE;
    if (startswith(name, ".got"))
        return SECTION_GOT;
    if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_PREINIT_ARRAY ||
        header->sh_type == SHT_FINI_ARRAY)
        return SECTION_CONSTRUCTORS;
    /* The PC table points to every function, and calls none. */
    return header->sh_type == SHT_PROGBITS && !startswith(name, "__sancov_") && !startswith(name, ".eh_frame")
               ? SECTION_DATA
               : SECTION_OTHER;
}

static void read_section(Code *code, Elf_Scn *section, const GElf_Shdr *header, const char *name) {
    const Elf_Data *data = header->sh_flags & SHF_ALLOC ? elf_rawdata(section, NULL) : NULL;
    if (data && data->d_buf)
        LIST_ADD(&code->sections,
                 (CodeSection){ header->sh_addr, data->d_size, data->d_buf, role_of(name, header) });
}

static void read_symbols(Code *code, Elf_Scn *section, const GElf_Shdr *header, const char *name) {
    Elf_Data *data =
        header->sh_type == SHT_SYMTAB || header->sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;

    (void) name;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const CodeFunction function = { symbol.st_value, symbol.st_size,
                                        elf_strptr(code->elf, header->sh_link, symbol.st_name) };
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || !function.name)
            continue;
        LIST_ADD(&code->functions, function);
        if (header->sh_type == SHT_DYNSYM)
            LIST_ADD(&code->exports, function);
    }
}

/* The index of the unwinding tables lists every function, even of a stripped file. It has a header of 12
 * bytes, and then two offsets for each: of its code, and of its record, whose fourth word is its size. */
static void read_unwinding_index(Code *code, Elf_Scn *section, const GElf_Shdr *header, const char *name) {
    static const uint8_t usual_encodings[] = { 1, 0x1b, 0x03, 0x3b };
    const uint8_t *index = code_bytes(code, header->sh_addr, header->sh_size);
    int32_t offsets[2];
    uint32_t size;

    (void) section;
    if (!streq(name, ".eh_frame_hdr") || !index || header->sh_size < 12 ||
        memcmp(index, usual_encodings, sizeof usual_encodings) != 0)
        return;
    for (uint64_t at = 12; at + sizeof offsets <= header->sh_size; at += sizeof offsets) {
        memcpy(offsets, index + at, sizeof offsets);
        const void *word = code_bytes(code, header->sh_addr + (uint64_t) offsets[1] + 12, sizeof size);
        if (!word)
            continue;
        memcpy(&size, word, sizeof size);
        LIST_ADD(&code->functions, (CodeFunction){ header->sh_addr + (uint64_t) offsets[0], size, NULL });
    }
}

static bool starts_function(const Code *code, uint64_t address) {
    const CodeFunction *function = code_function_at(code, address);
    return function && function->address == address;
}

static void read_relocations(Code *code, Elf_Scn *section, const GElf_Shdr *header, const char *name) {
    Elf_Data *data =
        header->sh_type == SHT_RELA && header->sh_flags & SHF_ALLOC ? elf_getdata(section, NULL) : NULL;
    Elf_Scn *table = elf_getscn(code->elf, header->sh_link);
    GElf_Shdr table_header;
    GElf_Rela entry;
    GElf_Sym symbol;

    (void) name;
    for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
        const CodeSection *holder = code_section_at(code, entry.r_offset);
        CodePointer pointer = { .address = entry.r_offset, .role = holder ? holder->role : SECTION_OTHER };
        if (pointer.role == SECTION_OTHER)
            continue;
        if (GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE &&
            starts_function(code, (uint64_t) entry.r_addend))
            pointer.target = (uint64_t) entry.r_addend;
        else if (GELF_R_SYM(entry.r_info) != 0 && gelf_getshdr(table, &table_header) &&
                 gelf_getsym(elf_getdata(table, NULL), (int) GELF_R_SYM(entry.r_info), &symbol))
            pointer.symbol = elf_strptr(code->elf, table_header.sh_link, symbol.st_name);
        if (pointer.target || pointer.symbol)
            LIST_ADD(&code->pointers, pointer);
    }
}

/* A file of fixed addresses, or one with packed relocations, has its pointers in place. */
static void find_plain_pointers(Code *code) {
    LIST_FOREACH (section, &code->sections) {
        if (section->role != SECTION_DATA && section->role != SECTION_GOT &&
            section->role != SECTION_CONSTRUCTORS)
            continue;
        uint64_t word;
        for (uint64_t at = -section->address % sizeof word; at + sizeof word <= section->size;
             at += sizeof word) {
            memcpy(&word, section->bytes + at, sizeof word);
            if (starts_function(code, word))
                LIST_ADD(&code->pointers, (CodePointer){ section->address + at, word, NULL, section->role });
        }
    }
}

/* Of those at one address, one with a name comes first. */
static int compare_functions(const void *a, const void *b) {
    const CodeFunction *left = a, *right = b;
    return COMPARE(left->address, right->address) ?: COMPARE(!left->name, !right->name);
}

static void settle_functions(Code *code) {
    uint64_t end = 0;
    size_t kept = 0;

    LIST_SORT(&code->functions, compare_functions);
    LIST_FOREACH (function, &code->functions) {
        const CodeSection *section = code_section_at(code, function->address);
        if (function->address < end || function->size == 0 || !section || section->role != SECTION_CODE ||
            !code_bytes(code, function->address, function->size))
            continue;
        end = function->address + function->size;
        code->functions.items[kept++] = *function;
    }
    code->functions.count = kept;
}

static void visit_sections(Code *code, void (*visit)(Code *, Elf_Scn *, const GElf_Shdr *, const char *)) {
    size_t names = 0;
    GElf_Shdr header;

    (void) elf_getshdrstrndx(code->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(code->elf, section));)
        if (gelf_getshdr(section, &header))
            visit(code, section, &header, elf_strptr(code->elf, names, header.sh_name) ?: "");
}

int code_open(Code *code, const char *path, Error *error) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    GElf_Ehdr header;

    if (fd < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    (void) elf_version(EV_CURRENT);
    code->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (!code->elf || elf_cntl(code->elf, ELF_C_FDREAD) < 0 || !gelf_getehdr(code->elf, &header))
        return error_set(error, -EBADMSG, "%s is cut off or damaged", path);
    if (header.e_machine != EM_X86_64)
        return error_set(error, -ENOTSUP, "only code for x86-64 can be decoded");

    code->fixed = header.e_type == ET_EXEC;
    visit_sections(code, read_section);
    visit_sections(code, read_symbols);
    visit_sections(code, read_unwinding_index);
    settle_functions(code);
    visit_sections(code, read_relocations);
    find_plain_pointers(code);
    LIST_SORT(&code->pointers, compare_pointers);
    return 0;
}

void code_done(Code *code) {
    free(code->sections.items);
    free(code->functions.items);
    free(code->exports.items);
    free(code->pointers.items);
    (void) elf_end(code->elf);
    *code = (Code){ 0 };
}
