#include "base/path.h"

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
