/* Reads the header of a letter: lines such as "To:ada" and "Cc:bob".
 *
 * The planted bug is a leak: a second "Cc:" line replaces the first without freeing it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Letter {
    char *to;
    char *cc;
} Letter;

static void read_line(Letter *letter, const char *line, size_t size) {
    if (size < 3 || line[2] != ':')
        return;
    if (line[0] == 'T' && line[1] == 'o') {
        free(letter->to);
        letter->to = strndup(line + 3, size - 3);
    } else if (line[0] == 'C' && line[1] == 'c')
        letter->cc = strndup(line + 3, size - 3); /* the bug */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Letter letter = { 0 };
    for (size_t start = 0, i = 0; i < size; i++)
        if (data[i] == '\n') {
            read_line(&letter, (const char *) data + start, i - start);
            start = i + 1;
        }
    free(letter.to);
    free(letter.cc);
    return 0;
}
