#include "checksums.h"

#include <fcntl.h>
#include <gelf.h>

#include "base/path.h"
#include "base/text.h"

DEFINE_CLEANUP(Elf *, elf_end)

/* Reading past the end gives zeros. */
typedef struct Cursor {
    const uint8_t *at;
    size_t left;
} Cursor;

static Cursor take(Cursor *cursor, uint64_t size) {
    const Cursor part = { cursor->at, MIN(size, cursor->left) };
    if (part.left > 0)
        *cursor = (Cursor){ cursor->at + part.left, cursor->left - part.left };
    return part;
}

static uint64_t take_number(Cursor *cursor, size_t size) {
    const Cursor bytes = take(cursor, size);
    uint64_t number = 0;
    for (size_t i = bytes.left; i > 0; i--)
        number = number << 8 | bytes.at[i - 1];
    return number;
}

static uint64_t take_leb128(Cursor *cursor) {
    uint64_t number = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_number(cursor, 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

static bool take_exactly(Cursor *cursor, const char *bytes) {
    const Cursor found = take(cursor, strlen(bytes));
    return found.left > 0 && found.left == strlen(bytes) && memcmp(found.at, bytes, found.left) == 0;
}

/* Takes the offset of a name, and returns that name below parent. */
static char *take_path(Cursor *cursor, Cursor names, const char *parent) {
    (void) take(&names, take_number(cursor, 4));
    AUTO_FREE char *name =
        names.left > 0
            ? xstrndup((const char *) names.at, strnlen((const char *) names.at, MIN(names.left, PATH_MAX)))
            : xstrdup("");
    return path_join(parent, name);
}

/* The first directory is the compiler's own, and the others may be relative to it. */
static char *directory_at(Cursor directories, Cursor names, uint64_t index) {
    AUTO_FREE char *first = take_path(&directories, names, "/");
    if (index == 0)
        return TAKE(first);
    (void) take(&directories, 4 * (index - 1));
    return take_path(&directories, names, first);
}

/* Section 6.2.4 of the DWARF 5 standard has the layout. Only the entries that clang writes are read. */
static void read_unit(Cursor unit, Cursor names, json_t *checksums) {
    static const char directory_format[] = "\x01\x01\x1f";            /* the offset of its path */
    static const char file_format[] = "\x03\x01\x1f\x02\x0f\x05\x1e"; /* that, its directory and its MD5 */

    if (take_number(&unit, 2) != 5)
        return;
    (void) take(&unit, 11);                        /* up to opcode_base */
    (void) take(&unit, take_number(&unit, 1) - 1); /* standard_opcode_lengths */
    if (!take_exactly(&unit, directory_format))
        return;
    const Cursor directories = take(&unit, 4 * take_leb128(&unit));
    if (!take_exactly(&unit, file_format))
        return;

    for (uint64_t count = take_leb128(&unit); count > 0; count--) {
        char hex[2 * CHECKSUM_SIZE + 1];
        Cursor name = take(&unit, 4);
        AUTO_FREE char *directory = directory_at(directories, names, take_leb128(&unit));
        AUTO_FREE char *path = take_path(&name, names, directory);
        const Cursor checksum = take(&unit, CHECKSUM_SIZE);
        if (checksum.left < CHECKSUM_SIZE)
            return;
        for (size_t i = 0; i < CHECKSUM_SIZE; i++)
            (void) snprintf(hex + 2 * i, 3, "%02x", checksum.at[i]);
        if (!json_object_get(checksums, path))
            (void) json_object_set_new_nocheck(checksums, path, json_object());
        (void) json_object_set_new(json_object_get(checksums, path), hex, json_true());
    }
}

static Cursor find_section(Elf *elf, const char *wanted) {
    size_t names = 0;
    GElf_Shdr header;

    (void) elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            !streq_or_null(elf_strptr(elf, names, header.sh_name), wanted) ||
            (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data && data->d_buf)
            return (Cursor){ data->d_buf, data->d_size };
    }
    return (Cursor){ 0 };
}

json_t *checksums_read(const char *path) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    json_t *checksums = must_have(json_object());

    (void) elf_version(EV_CURRENT);
    CLEANUP(elf_endp) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const Cursor names = find_section(elf, ".debug_line_str");
    for (Cursor units = find_section(elf, ".debug_line"); units.left > 0;)
        read_unit(take(&units, take_number(&units, 4)), names, checksums);
    return checksums;
}
