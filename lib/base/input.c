#include "base/input.h"

#include <ctype.h>
#include <fcntl.h>
#include <iconv.h>
#include <pwd.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"

/* Without a byte-order mark, UTF-16 shows by the NUL beside its first character. */
static const char *utf16_encoding(const char *data, size_t size) {
    if (size < 2)
        return NULL;
    if (memcmp(data, "\xff\xfe", 2) == 0 || (data[0] != '\0' && data[1] == '\0'))
        return "UTF-16LE";
    if (memcmp(data, "\xfe\xff", 2) == 0 || (data[0] == '\0' && data[1] != '\0'))
        return "UTF-16BE";
    return NULL;
}

static int convert(const char *encoding, const char *data, size_t size, Buffer *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t) converter == -1)
        return -EILSEQ;

    size_t room = size * 2;
    AUTO_FREE char *converted = xcalloc(room + 1, 1);
    char *from = (char *) data, *to = converted;
    const size_t result = iconv(converter, &from, &size, &to, &room);
    (void) iconv_close(converter);
    buffer_append(out, converted, (size_t) (to - converted));
    return result == (size_t) -1 ? -EILSEQ : 0;
}

int input_decode(const char *data, size_t size, char **ret_text) {
    CLEANUP(buffer_done) Buffer utf8 = { 0 };
    const char *encoding = utf16_encoding(data, size);
    if (!encoding)
        buffer_append(&utf8, data, size);
    else if (convert(encoding, data, size, &utf8) < 0)
        return -EILSEQ;
    if (strlen(utf8.data) != utf8.size)
        return -EILSEQ;

    char *to = utf8.data;
    for (const char *from = startswith(utf8.data, "\xef\xbb\xbf") ?: utf8.data; *from; from++)
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    *to = '\0';
    *ret_text = buffer_take(&utf8);
    return 0;
}

int input_read(const char *path, char **ret_text, Error *error) {
    CLEANUP(buffer_done) Buffer data = { 0 };
    struct stat st;

    if (stat(path, &st) < 0)
        return input_error(error, negative_errno(), path);
    if (!S_ISREG(st.st_mode) && !streq(path, "/dev/null"))
        return error_set(error, -EINVAL, "%s is %s; name a regular file", path,
                         S_ISDIR(st.st_mode) ? "a directory" : "a pipe, a socket or a device");

    const int r = file_read(path, INPUT_SIZE_MAX, &data);
    if (r == -EFBIG)
        return error_set(error, r, "%s is larger than %d MiB; check that it is the right file, or split it",
                         path, INPUT_SIZE_MAX >> 20);
    if (r < 0)
        return input_error(error, r, path);
    if (input_decode(buffer_text(&data), data.size, ret_text) < 0)
        return error_set(error, -EILSEQ, "%s is not text; save it as UTF-8", path);
    return 0;
}

/* The first directory on the way to path that we may not enter, or else path. */
static char *first_obstacle(const char *path) {
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *dir = xstrndup(path, (size_t) (slash - path));
        if (faccessat(AT_FDCWD, dir, X_OK, AT_EACCESS) < 0)
            return TAKE(dir);
    }
    return xstrdup(path);
}

void input_error_format(Error *error, int r, const char *path) {
    if (r == -ENOENT) {
        error_format(error, r, "%s does not exist; create it, or correct the path", path);
        return;
    }
    if (r != -EACCES) {
        error_format(error, r, "cannot read %s: %m; check the path", path);
        return;
    }
    AUTO_FREE char *user = user_effective_name();
    AUTO_FREE char *obstacle = first_obstacle(path);
    AUTO_FREE char *quoted = text_shell_quote(obstacle);
    error_format(error, r, "the user %s may not read %s; move it, or allow that with: setfacl -m u:%s:%s %s",
                 user, path, user, streq(obstacle, path) ? "rX" : "x", quoted);
}

bool input_exists(const char *path) {
    return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

char *input_path(const char *dir, const char *path) {
    if (!streq(path, "~") && !startswith(path, "~/"))
        return path_join(dir, path);

    const char *home = getenv("HOME");
    if (!home || home[0] != '/') {
        const struct passwd *account = getpwuid(geteuid());
        home = account ? account->pw_dir : "/";
    }
    return path_join(home, path + 1 + strspn(path + 1, "/"));
}

char *input_trim(char *text) {
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char) text[size - 1]))
        text[--size] = '\0';
    while (isspace((unsigned char) *text))
        text++;
    return text;
}
