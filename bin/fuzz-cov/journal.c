#include "journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/quantity.h"

DEFINE_CLEANUP(FILE *, fclose)

/* A name is kept as it is, but for \n and \\. */
void journal_format(const JournalEntry *entry, Buffer *lines) {
    buffer_printf(lines, "%s %" PRId64 " ", entry->sha256, entry->hung_after);
    for (const char *at = entry->name; *at; at++)
        if (*at == '\n' || *at == '\\')
            buffer_puts(lines, *at == '\n' ? "\\n" : "\\\\");
        else
            buffer_append(lines, at, 1);
    buffer_puts(lines, "\n");
}

static char *unescape(char *name) {
    char *to = name;
    for (const char *from = name; *from; from++, to++) {
        const bool escaped = from[0] == '\\' && from[1] != '\0';
        from += escaped;
        *to = *from;
        if (escaped && *to == 'n')
            *to = '\n';
    }
    *to = '\0';
    return name;
}

static bool parse_line(char *rest, JournalEntry *ret_entry) {
    const char *sha256 = strsep(&rest, " "), *hung_after = strsep(&rest, " ");
    char *name = strsep(&rest, "\n");
    *ret_entry = (JournalEntry){ .sha256 = sha256, .name = name ? unescape(name) : NULL };
    return rest && strlen(sha256) == SHA256_HEX_SIZE &&
           strspn(sha256, "0123456789abcdef") == SHA256_HEX_SIZE &&
           parse_integer(hung_after, 0, INT64_MAX, &ret_entry->hung_after) == 0;
}

int journal_read(const char *path, void (*visit)(void *context, const JournalEntry *entry), void *context) {
    CLEANUP(fclosep) FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    JournalEntry entry;

    if (!file)
        return errno == ENOENT ? 0 : negative_errno();
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        if (parse_line(line, &entry))
            visit(context, &entry);
    return ferror(file) ? -EIO : 0;
}

int journal_append(const char *path, const Buffer *lines) {
    AUTO_CLOSE int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    char last = '\n';
    if (fd < 0)
        return negative_errno();
    (void) !pread(fd, &last, 1, lseek(fd, 0, SEEK_END) - 1);
    return fd_write_all(fd, "\n", last != '\n') ?: fd_write_all(fd, lines->data, lines->size);
}
