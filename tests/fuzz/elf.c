/* A damaged program is refused with a message, or has a table that can be used. The input says which bits
 * of a small sound one are flipped, and where it is cut off. */
#include <elf.h>
#include <string.h>

#include "../../bin/fuzz-cov/elf-image.h"
#include "scratch.h"
#include "target/probe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define NAMES "\0__sancov_cntrs\0__sancov_pcs\0.note.gnu.build-id"

enum {
    EDGES = 3
};

typedef struct Program {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Nhdr note;
    char note_name[4], build_id[8], names[sizeof NAMES];
    Elf64_Shdr sections[5];
} Program;

static const Program sound = {
    .header = {
        .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
        .e_type = ET_EXEC, .e_version = EV_CURRENT, .e_entry = 1, .e_shstrndx = 1,
        .e_phoff = offsetof(Program, segment), .e_phentsize = sizeof(Elf64_Phdr), .e_phnum = 1,
        .e_shoff = offsetof(Program, sections), .e_shentsize = sizeof(Elf64_Shdr), .e_shnum = 5,
    },
    .segment = { .p_type = PT_LOAD, .p_memsz = sizeof(Program) },
    .note = { .n_namesz = 4, .n_descsz = 8, .n_type = NT_GNU_BUILD_ID },
    .note_name = "GNU",
    .names = NAMES,
    .sections = {
        [1] = { .sh_type = SHT_STRTAB, .sh_offset = offsetof(Program, names), .sh_size = sizeof NAMES },
        { .sh_name = 1, .sh_addr = 8, .sh_size = EDGES },
        { .sh_name = 16, .sh_addr = 16, .sh_size = EDGES * sizeof(EdgePlace) },
        { .sh_name = 29, .sh_type = SHT_NOTE, .sh_offset = offsetof(Program, note), .sh_size = 24 },
    },
};

__attribute__((constructor)) static void set_up(void) {
    scratch_make();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CLEANUP(elf_image_freep) ElfImage *image = NULL;
    Program program = sound;
    size_t length = sizeof program;
    Error error;

    /* Three bytes make a place and its bits. No bits cut the file off there. */
    for (size_t i = 0; i + 3 <= size; i += 3) {
        const size_t at = (size_t) (data[i] << 8 | data[i + 1]) % sizeof program;
        ((uint8_t *) &program)[at] ^= data[i + 2];
        length = data[i + 2] == 0 ? at : length;
    }
    AUTO_FREE char *path = scratch_write("program", &program, length);

    const int r = elf_image_read(path, &image, &error);
    assert(r == 0 || r == -ENOEXEC || r == -EBADMSG);
    assert(r < 0 ? strstr(error.message, path) != NULL : image->edges == 0 || image->id[0] != '\0');
    assert(size >= 3 ||
           (r == 0 && image->edges == EDGES && image->pc_table == 16 && strlen(image->id) == 16));
    const int probe = probe_file(path);
    assert(probe == PROBE_OTHER || probe == PROBE_NOT_EXECUTABLE);
    return 0;
}
