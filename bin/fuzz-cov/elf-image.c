#include "elf-image.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/quantity.h"
#include "base/text.h"

/* Chromium has some ten million. */
#define EDGES_MAX ((uint64_t) (256 * MIB))

DEFINE_CLEANUP(Elf *, elf_end)

typedef struct Sections {
    GElf_Shdr counters, flags, guards, pcs, go_counters;
} Sections;

static void read_build_id(Elf_Scn *section, ElfImage *image) {
    Elf_Data *data = elf_getdata(section, NULL);
    size_t name, id;
    GElf_Nhdr note;

    if (!data || gelf_getnote(data, 0, &note, &name, &id) == 0 || note.n_type != NT_GNU_BUILD_ID)
        return;
    for (size_t i = 0; i < MIN(note.n_descsz, SHA256_HEX_SIZE / 2); i++)
        (void) snprintf(image->id + 2 * i, 3, "%02x", ((const uint8_t *) data->d_buf)[id + i]);
}

/* Go 1.19 gives its section the name of clang's, but no room in the file. */
static bool holds_go_counters(const char *name, const GElf_Shdr *header) {
    return streq(name, ".go.fuzzcntrs") || (streq(name, "__sancov_cntrs") && header->sh_type == SHT_NOBITS);
}

static bool read_sections(Elf *elf, ElfImage *image, Sections *found) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) < 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            return false;
        if (holds_go_counters(name, &header))
            found->go_counters = header;
        else if (streq(name, "__sancov_cntrs"))
            found->counters = header;
        else if (streq(name, "__sancov_bools"))
            found->flags = header;
        else if (streq(name, "__sancov_guards"))
            found->guards = header;
        else if (streq(name, "__sancov_pcs"))
            found->pcs = header;
        else if (streq(name, ".note.gnu.build-id"))
            read_build_id(section, image);
    }
    return true;
}

static bool read_span(Elf *elf, const GElf_Ehdr *header, ElfImage *image) {
    image->start = UINT64_MAX;
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, i, &segment))
            return false;
        if (segment.p_type == PT_LOAD) {
            image->start = MIN(image->start, segment.p_vaddr - segment.p_offset);
            image->end = MAX(image->end, segment.p_vaddr + segment.p_memsz);
        }
    }
    return true;
}

/* libelf takes a file whose section headers are cut off for one that has none. */
static bool is_whole(const GElf_Ehdr *header, uint64_t size) {
    return header->e_shoff <= size &&
           (uint64_t) header->e_shnum * header->e_shentsize <= size - header->e_shoff;
}

/* libFuzzer refuses guards. So a file that has them is for AFL++, which reads no counters beside them. */
static void choose_table(const Sections *found, ElfImage *image) {
    image->has_guards = found->guards.sh_size > 0;
    const GElf_Shdr *table = image->has_guards             ? &found->guards
                             : found->counters.sh_size > 0 ? &found->counters
                                                           : &found->flags;
    const size_t entries = table->sh_size / elf_image_entry_size(image);

    image->table = table->sh_addr;
    image->go_table = found->go_counters.sh_addr;
    image->go_edges = image->has_guards ? 0 : found->go_counters.sh_size;
    image->edges = entries + image->go_edges;
    if (found->pcs.sh_size == entries * sizeof(EdgePlace))
        image->pc_table = found->pcs.sh_addr;
}

static int read_elf(int fd, uint64_t size, ElfImage *image, Error *error) {
    Sections found = { 0 };
    GElf_Ehdr header;

    (void) elf_version(EV_CURRENT);
    CLEANUP(elf_endp) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (!elf || !gelf_getehdr(elf, &header) || !is_whole(&header, size) ||
        !read_sections(elf, image, &found) || !read_span(elf, &header, image) ||
        MAX(found.counters.sh_size, found.flags.sh_size) > EDGES_MAX ||
        found.go_counters.sh_size > EDGES_MAX || found.guards.sh_size / sizeof(Guard) > EDGES_MAX)
        return error_set(error, -EBADMSG, "%s is cut off or damaged; copy or build it again", image->path);
    if (gelf_getclass(elf) != ELFCLASS64)
        return error_set(error, -ENOEXEC, "%s is a 32-bit program; build it for 64 bits", image->path);

    choose_table(&found, image);
    return 0;
}

int elf_image_read(const char *path, ElfImage **ret_image, Error *error) {
    CLEANUP(elf_image_freep) ElfImage *image = xcalloc(1, sizeof *image);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    char magic[SELFMAG] = "";
    struct stat st;

    image->path = xstrdup(path);
    if (fd < 0 || fstat(fd, &st) < 0 || (S_ISREG(st.st_mode) && read(fd, magic, sizeof magic) < 0))
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    if (memcmp(magic, "#!", 2) == 0)
        return error_set(error, -ENOEXEC, "%s is a script; name the fuzzer binary that it runs", path);
    if (memcmp(magic, ELFMAG, SELFMAG) != 0)
        return error_set(error, -ENOEXEC,
                         "%s is not an ELF file; name a libFuzzer binary or an AFL++ build for Linux", path);

    int r = read_elf(fd, (uint64_t) st.st_size, image, error);
    if (r < 0)
        return r;
    if (image->edges > 0 && image->id[0] == '\0' && (r = digest_file(path, image->id)) < 0)
        return error_set(error, r, "cannot read %s: %m", path);
    *ret_image = TAKE(image);
    return 0;
}

void elf_image_free(ElfImage *image) {
    free(image->path);
    free(image->places);
    free(image);
}
