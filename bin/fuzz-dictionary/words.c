/* The words are the short strings in .rodata. A fuzzer holds thousands that belong to its engine and its
 * sanitizer, and those are told by the code that uses them: it has no coverage counters. */
#include "words.h"

#include <fcntl.h>
#include <gelf.h>

#include "base/file.h"
#include "base/text.h"

enum {
    WORD_MIN = 2,
    WORD_MAX = 32,
    SHORT_WORD = 5,
    /* Instrumented code touches a counter at least once in so many bytes. */
    COUNTER_DISTANCE = 2048,
};

typedef enum Use {
    USE_NONE, /* no instruction names it, as with the entries of a table */
    USE_BY_ENGINE,
    USE_BY_TARGET,
} Use;

typedef struct Section {
    uint64_t address, size;
    const uint8_t *bytes; /* NULL if the file does not hold them */
} Section;

typedef struct Program {
    Section code, constants, counters;
    uint8_t *uses; /* a Use for each byte of constants */
} Program;

DEFINE_CLEANUP(Elf *, elf_end)

static bool section_has(const Section *section, uint64_t address) {
    return address - section->address < section->size;
}

static Section *section_named(Program *program, const char *name) {
    if (streq(name, ".text"))
        return &program->code;
    if (streq(name, ".rodata"))
        return &program->constants;
    return streq(name, "__sancov_cntrs") || streq(name, "__sancov_guards") ? &program->counters : NULL;
}

static void read_sections(Elf *elf, Program *program) {
    size_t names = 0;
    GElf_Shdr header;

    (void) elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *next = NULL; (next = elf_nextscn(elf, next)) && gelf_getshdr(next, &header);) {
        Section *section = section_named(program, elf_strptr(elf, names, header.sh_name) ?: "");
        const Elf_Data *data = section ? elf_rawdata(next, NULL) : NULL;
        if (data)
            *section = (Section){ header.sh_addr, data->d_size, data->d_buf };
    }
}

/* The address that the four bytes at that offset name, if they are the operand of an x86-64 instruction that
 * is relative to its own end; or 0. Other bytes may look the same, which costs a word or two. */
static uint64_t operand_at(const Section *code, uint64_t offset) {
    int32_t distance;

    if ((code->bytes[offset - 1] & 0xc7) != 0x05)
        return 0;
    memcpy(&distance, code->bytes + offset, sizeof distance);
    return code->address + offset + sizeof distance + (uint64_t) (int64_t) distance;
}

static void find_uses(Program *program) {
    const Section *code = &program->code;
    uint64_t counted_at = 0;

    for (uint64_t offset = 1; offset + sizeof(int32_t) <= code->size; offset++) {
        const uint64_t address = operand_at(code, offset);
        /* An instruction that adds to a counter may end a byte after its operand. */
        if (section_has(&program->counters, address + 1))
            counted_at = offset;
        else if (section_has(&program->constants, address)) {
            uint8_t *use = &program->uses[address - program->constants.address];
            const Use user =
                counted_at > 0 && offset - counted_at < COUNTER_DISTANCE ? USE_BY_TARGET : USE_BY_ENGINE;
            *use = MAX(*use, (uint8_t) user);
        }
    }
}

static bool is_printable(uint8_t byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

/* Messages and formats are what the target prints, and seldom what it reads. */
static bool is_word(const char *text) {
    const size_t size = strlen(text);
    size_t spaces = 0;

    for (const char *at = text; *at; at++)
        spaces += *at == ' ';
    return size >= WORD_MIN && size <= WORD_MAX && (size <= SHORT_WORD || (spaces < 2 && !strchr(text, '%')));
}

typedef struct Finder {
    Strv *words;
    Use last_use; /* of the last string that some instruction names */
    Strv unnamed; /* the words since then */
} Finder;

/* The linker keeps the strings of one source file together. So those in a table, which no instruction names,
 * are the engine's if the strings on both sides of them are. */
static void settle_unnamed(Finder *finder, Use next_use) {
    if (finder->last_use != USE_BY_ENGINE || next_use != USE_BY_ENGINE)
        strv_extend(finder->words, &finder->unnamed);
    strv_done(&finder->unnamed);
    finder->last_use = next_use;
}

/* The linker stores a string that is the end of another only once, so a string may have several starts. */
static void take_string(Finder *finder, const Program *program, uint64_t start, uint64_t end) {
    const char *constants = (const char *) program->constants.bytes;

    if (end - start < WORD_MIN)
        return;
    if (program->uses[start] != USE_NONE)
        settle_unnamed(finder, program->uses[start]);
    else if (is_word(constants + start))
        strv_add(&finder->unnamed, constants + start);
    for (uint64_t at = end - MIN(end - start, WORD_MAX); at < end; at++)
        if (program->uses[at] == USE_BY_TARGET && is_word(constants + at))
            strv_add(finder->words, constants + at);
}

static void add_strings(const Program *program, Strv *words) {
    const Section *constants = &program->constants;
    Finder finder = { words, USE_BY_ENGINE, { 0 } };

    for (uint64_t start = 0, end = 0; end < constants->size; end++) {
        if (constants->bytes[end] == '\0')
            take_string(&finder, program, start, end);
        if (!is_printable(constants->bytes[end]))
            start = end + 1;
    }
    settle_unnamed(&finder, USE_NONE);
}

int words_of_program(const char *path, Strv *words, Error *error) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    CLEANUP(strv_done) Strv all = { 0 };
    Program program = { 0 };
    GElf_Ehdr header;

    if (fd < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    (void) elf_version(EV_CURRENT);
    CLEANUP(elf_endp) Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (!elf || !gelf_getehdr(elf, &header))
        return error_set(error, -ENOEXEC, "%s is not an ELF file; name the fuzzer's own binary", path);
    read_sections(elf, &program);
    if (!program.constants.bytes || !program.code.bytes)
        return error_set(error, -EBADMSG, "%s has no code or no constants; is it cut off?", path);

    AUTO_FREE uint8_t *uses = xcalloc(program.constants.size + 1, 1);
    program.uses = uses;
    if (header.e_machine == EM_X86_64 && program.counters.size > 0)
        find_uses(&program);
    add_strings(&program, &all);
    strv_sort(&all);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || !streq(all.items[i], all.items[i - 1]))
            strv_add(words, all.items[i]);
    return 0;
}
