#include "runner/bundle.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "process/child.h"
#include "runner/runner.h"

static int copy_into(const char *directory, const char *path, Error *error) {
    AUTO_FREE char *copy = path_join(directory, path_basename(path));
    CLEANUP(buffer_done) Buffer contents = { 0 };
    const int r = file_read(path, GIB, &contents) ?: file_replace(copy, contents.data, contents.size, 0755);
    return r < 0 ? error_set(error, r, "cannot copy %s to %s: %m", path, directory) : 0;
}

int bundle_program(const char *program, const char *directory, const char *seen_as, Strv *words,
                   Error *error) {
    CLEANUP(buffer_done) Buffer listing = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_add_all(&argv, "ldd", program);
    int r = child_capture(&argv, MINUTE, &listing, NULL);
    if (r < 0)
        return error_set(error, r, "cannot run ldd: %m");
    r = run_make_directory(directory, error) ?: copy_into(directory, program, error);
    (void) chmod(directory, 0755);

    /* A library's line is "NAME => PATH (ADDRESS)", and the loader's has no name. */
    for (char *rest = listing.data; r == 0 && rest;) {
        const char *line = strsep(&rest, "\n"), *arrow = strstr(line, "=>");
        const char *start = strchr(arrow ?: line, '/'), *end = strstr(line, " (0x");
        if (!start || !end || end < start)
            continue;
        AUTO_FREE char *path = xstrndup(start, (size_t) (end - start));
        r = copy_into(directory, path, error);
        if (!arrow) {
            strv_take(words, path_join(seen_as, path_basename(path)));
            strv_add_all(words, "--library-path", seen_as);
        }
    }
    strv_take(words, path_join(seen_as, path_basename(program)));
    return r;
}
