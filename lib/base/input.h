/* Files and paths that a person wrote, on whatever system and with whatever editor. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum {
    INPUT_SIZE_MAX = 1024 * 1024
};

/* Reads a text file, which must be a regular one or /dev/null. The text has no byte-order mark, its
 * lines end in \n, and UTF-16 has become UTF-8. -ENOENT if there is no such file. */
int input_read(const char *path, char **ret_text, Error *error);

/* The decoding alone. -EILSEQ if data is not text. */
int input_decode(const char *data, size_t size, char **ret_text);

/* Says why path could not be read, and yields r. For -EACCES it names the user, the file or the
 * directory that is in the way, and the remedy. */
void input_error_format(Error *error, int r, const char *path);
#define input_error(error, r, path)                                                                          \
    ({                                                                                                       \
        const int cause_ = (r);                                                                              \
        input_error_format(error, cause_, path);                                                             \
        cause_;                                                                                              \
    })

/* False only if path is known to be missing. So a file that we may not reach is still read, and its error
 * reported. */
bool input_exists(const char *path);

/* The absolute form of a path that was written in a file in dir. "~" and "~/" are the home directory. */
char *input_path(const char *dir, const char *path);

/* Cuts white space from both ends of text, and returns its new start. */
char *input_trim(char *text);
