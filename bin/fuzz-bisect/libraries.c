#include "libraries.h"

#include <fcntl.h>
#include <gelf.h>

#include "base/text.h"

DEFINE_CLEANUP(Elf *, elf_end)

void library_path_done(LibraryPath *path) {
    free(path->twins);
}

/* The text of the program's dynamic entry with that tag, or NULL. */
static const char *dynamic_text(Elf *elf, GElf_Sxword tag) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Dyn entry;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
            if (entry.d_tag == tag)
                return elf_strptr(elf, header.sh_link, entry.d_un.d_val);
    }
    return NULL;
}

LibraryPath library_path_of(const Scratch *scratch, const char *program) {
    AUTO_CLOSE int fd = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    (void) elf_version(EV_CURRENT);
    CLEANUP(elf_endp) Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    const char *runpath = dynamic_text(elf, DT_RUNPATH);
    AUTO_FREE char *folders = xstrdup(runpath ?: dynamic_text(elf, DT_RPATH));
    CLEANUP(strv_done) Strv twins = { 0 };
    bool names_ours = false;

    for (char *rest = folders; rest;) {
        const char *folder = strsep(&rest, ":");
        AUTO_FREE char *ours = scratch_translate(scratch, folder);
        names_ours |= strstr(folder, "/" SCRATCH_PREFIX) != NULL;
        if (!streq(ours, folder))
            strv_add(&twins, ours);
    }
    return (LibraryPath){ .twins = twins.count > 0 ? strv_join(&twins, ":") : NULL,
                          .is_fixed = twins.count > 0 && !runpath,
                          .names_checkout = twins.count > 0 || names_ours };
}
