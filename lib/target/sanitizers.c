/* Most sanitizers are known by their runtime. UBSan is not: clang links its runtime into every fuzzer, and a
 * build that traps has none. So for UBSan we look for the checks themselves, in the code. */
#include "target/sanitizers.h"

#include <fcntl.h>
#include <gelf.h>

#include "base/text.h"
#include "target/probe.h"
#include "target/target.h"

enum {
    CHUNK_SIZE = 256 * 1024,
    GLANCE_SIZE = 16 * 1024 * 1024,
    INSTRUCTION_MAX = 8, /* bytes, of those that we look for */
    HANDLERS_MAX = 128,  /* LLVM 14 has 43 */
};

DEFINE_CLEANUP(Elf *, elf_end)

/* A stripped program may have lost the symbol, but never the help for the runtime's options. That is given in
 * two parts, for probe_range_holds(). */
static const struct {
    Sanitizer sanitizer;
    const char *symbol, *help_head, *help_tail;
} runtimes[] = {
    { SANITIZER_ADDRESS, "__asan_init", "Minimal size (in bytes)", " of redzones" },
    { SANITIZER_ADDRESS, "__hwasan_init", "HWAddressSanitizer", ": " },
    { SANITIZER_MEMORY, "__msan_init", "MemorySanitizer", ": use-of-uninitialized-value" },
    { SANITIZER_THREAD, "__tsan_init", "Report violations of", " async signal-safety" },
    { SANITIZER_LEAK, "__lsan_init", "LeakSanitizer has encountered", " a fatal error" },
};

typedef struct Program {
    int fd;
    Elf *elf;
    GElf_Half machine;
    GElf_Shdr constants;
    unsigned sanitizers;
    uint64_t handlers[HANDLERS_MAX]; /* the addresses of UBSan's functions that report */
    size_t handler_count;
    uint64_t lowest_handler, highest_handler;
} Program;

static void add_handler(Program *program, uint64_t address) {
    if (program->handler_count == HANDLERS_MAX)
        return;
    program->handlers[program->handler_count++] = address;
    program->lowest_handler = MIN(program->lowest_handler, address);
    program->highest_handler = MAX(program->highest_handler, address);
}

static void note_symbol(Program *program, const char *name, const GElf_Sym *symbol) {
    const bool is_imported = symbol->st_shndx == SHN_UNDEF;

    /* That is how an engine asks whether a runtime is there. */
    if (is_imported && GELF_ST_BIND(symbol->st_info) == STB_WEAK)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
        if (streq(name, runtimes[i].symbol))
            program->sanitizers |= runtimes[i].sanitizer;
    if (!startswith(name, "__ubsan_handle_"))
        return;
    if (is_imported)
        program->sanitizers |= SANITIZER_UNDEFINED;
    else if (!strstr(name, "_cfi_bad_type")) /* which the runtime calls itself */
        add_handler(program, symbol->st_value);
}

static void read_symbols(Program *program, GElf_Word type) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
            note_symbol(program, elf_strptr(program->elf, header.sh_link, symbol.st_name) ?: "", &symbol);
    }
}

static bool find_constants(Program *program) {
    size_t names;
    if (elf_getshdrstrndx(program->elf, &names) < 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));)
        if (gelf_getshdr(section, &program->constants) &&
            streq(elf_strptr(program->elf, names, program->constants.sh_name) ?: "", ".rodata"))
            return true;
    return false;
}

static bool has_text(const Program *program, const char *head, const char *tail) {
    return probe_range_holds(program->fd, (int64_t) program->constants.sh_offset,
                             (int64_t) program->constants.sh_size, head, tail) > 0;
}

static bool is_handler(const Program *program, uint64_t address) {
    if (address < program->lowest_handler || address > program->highest_handler)
        return false;
    for (size_t i = 0; i < program->handler_count; i++)
        if (program->handlers[i] == address)
            return true;
    return false;
}

static uint32_t little_endian(const uint8_t *at) {
    return at[0] | (uint32_t) at[1] << 8 | (uint32_t) at[2] << 16 | (uint32_t) at[3] << 24;
}

/* Whether size bytes of code, which are loaded at address, call a handler or trap as UBSan does. */
typedef bool CheckFinder(const Program *program, const uint8_t *code, size_t size, uint64_t address);

static bool x86_has_check(const Program *program, const uint8_t *code, size_t size, uint64_t address) {
    static const uint8_t trap[] = { 0x67, 0x0f, 0xb9, 0x40 }; /* ud1 CHECK(%eax), %eax */
    const uint8_t call = 0xe8;
    const size_t call_size = 5;

    for (const uint8_t *at = code; (at = memchr(at, call, size - (size_t) (at - code))); at++) {
        const size_t next = (size_t) (at - code) + call_size;
        if (next <= size && is_handler(program, address + next + (uint64_t) (int32_t) little_endian(at + 1)))
            return true;
    }
    return memmem(code, size, trap, sizeof trap) != NULL;
}

static bool arm64_has_check(const Program *program, const uint8_t *code, size_t size, uint64_t address) {
    for (size_t i = 0; i + sizeof(uint32_t) <= size; i += sizeof(uint32_t)) {
        const uint32_t word = little_endian(code + i);
        const bool is_trap = (word & 0xffffe01f) == 0xd42aa000; /* brk #0x55CHECK */
        const bool is_call = word >> 26 == 0x25;                /* bl, with 26 bits that count words */
        if (is_trap ||
            (is_call && is_handler(program, address + i + (uint64_t) ((int32_t) (word << 6) / 16))))
            return true;
    }
    return false;
}

/* SANITIZER_UNDEFINED, SANITIZER_UNKNOWN or 0. */
static unsigned search_section(const Program *program, const GElf_Shdr *header, CheckFinder *has_check) {
    AUTO_FREE uint8_t *chunk = xcalloc(CHUNK_SIZE + INSTRUCTION_MAX, 1);
    /* Only to call a program plain must we read all of its code. */
    const uint64_t end =
        program->sanitizers != 0 ? MIN(header->sh_size, (uint64_t) GLANCE_SIZE) : header->sh_size;

    for (uint64_t done = 0; done < end; done += CHUNK_SIZE) {
        const size_t size = MIN(header->sh_size - done, (uint64_t) CHUNK_SIZE + INSTRUCTION_MAX);
        if (TEMP_FAILURE_RETRY(pread(program->fd, chunk, size, (off_t) (header->sh_offset + done))) !=
            (ssize_t) size)
            return SANITIZER_UNKNOWN;
        if (has_check(program, chunk, size, header->sh_addr + done))
            return SANITIZER_UNDEFINED;
    }
    return 0;
}

static unsigned search_code(const Program *program) {
    if (program->machine != EM_X86_64 && program->machine != EM_AARCH64)
        return program->handler_count > 0 ? SANITIZER_UNKNOWN : 0;

    CheckFinder *has_check = program->machine == EM_X86_64 ? x86_has_check : arm64_has_check;
    unsigned found = 0;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(program->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
            (header.sh_flags & SHF_EXECINSTR))
            found = search_section(program, &header, has_check);
    }
    return found;
}

static void find_runtimes(Program *program) {
    /* The dynamic symbols are few, and outlast stripping. Only a runtime that is not among them costs more.
     */
    read_symbols(program, SHT_DYNSYM);
    if (program->sanitizers != 0 || program->handler_count > 0)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(runtimes) && program->sanitizers == 0; i++)
        if (has_text(program, runtimes[i].help_head, runtimes[i].help_tail))
            program->sanitizers = runtimes[i].sanitizer;
    if (!has_text(program, "UndefinedBehavior", "Sanitizer"))
        return;
    read_symbols(program, SHT_SYMTAB);
    if (program->handler_count == 0 && program->sanitizers == 0)
        program->sanitizers = SANITIZER_UNKNOWN;
}

unsigned sanitizers_of_program(const char *path) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    (void) elf_version(EV_CURRENT);
    /* Not mapped, since a build may be rewriting the file. */
    CLEANUP(elf_endp) Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    Program program = { .fd = fd, .elf = elf, .lowest_handler = UINT64_MAX };
    GElf_Ehdr header;

    if (!elf || !gelf_getehdr(elf, &header) || !find_constants(&program))
        return SANITIZER_UNKNOWN;
    program.machine = header.e_machine;
    find_runtimes(&program);
    if (!(program.sanitizers & SANITIZER_UNDEFINED))
        program.sanitizers |= search_code(&program);

    /* ASan has the leak checker in it. */
    if (program.sanitizers & SANITIZER_ADDRESS)
        program.sanitizers &= ~(unsigned) SANITIZER_LEAK;
    return program.sanitizers & ~(unsigned) SANITIZER_UNKNOWN ?: program.sanitizers;
}
