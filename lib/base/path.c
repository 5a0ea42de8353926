#include "base/path.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/text.h"

char *path_join(const char *dir, const char *path) {
    AUTO_FREE char *whole = path[0] == '/' ? xstrdup(path) : xasprintf("%s/%s", dir, path);
    const bool absolute = whole[0] == '/';
    Buffer out = { 0 };
    size_t removable = 0;
    char *rest = NULL;

    for (const char *name = strtok_r(whole, "/", &rest); name; name = strtok_r(NULL, "/", &rest)) {
        const bool up = streq(name, "..");
        if (up && removable > 0) {
            const size_t keep = (size_t) (strrchr(out.data, '/') - out.data);
            buffer_erase(&out, keep, out.size - keep);
            removable--;
        } else if (!streq(name, ".") && !(up && absolute)) {
            buffer_printf(&out, "/%s", name);
            removable += !up;
        }
    }
    if (out.size == 0)
        buffer_puts(&out, absolute ? "/" : ".");
    else if (!absolute)
        buffer_erase(&out, 0, 1);
    return buffer_take(&out);
}

char *path_absolute(const char *path) {
    AUTO_FREE char *cwd = getcwd(NULL, 0);
    return path_join(cwd ? cwd : "/", path);
}

char *path_dirname(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t) (slash - path));
}

const char *path_basename(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_below(const char *path, const char *dir) {
    const char *rest = startswith(path, streq(dir, "/") ? "" : dir);
    if (!rest || (*rest != '/' && *rest != '\0'))
        return NULL;
    return rest + (*rest == '/');
}

char *path_find_program(const char *name, const char *search) {
    AUTO_FREE char *directories = xstrdup(search ?: "/usr/local/bin:/usr/bin:/bin");
    struct stat st;

    for (char *rest = directories; rest;) {
        AUTO_FREE char *path = path_join(strsep(&rest, ":"), name);
        if (path[0] == '/' && stat(path, &st) == 0 && S_ISREG(st.st_mode) &&
            faccessat(AT_FDCWD, path, R_OK | X_OK, AT_EACCESS) == 0)
            return TAKE(path);
    }
    return NULL;
}
