#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "views.h"

int export_lcov(const Subject *subject, const char *path, Error *error) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    struct stat st;

    int r = coverage_report_read(&subject->report, REPORT_LCOV, &text);
    if (r == -ENOENT || (r == 0 && text.size == 0))
        return error_set(error, -ENODATA,
                         "the report of %s has no line numbers; 'fuzzctl coverage %s' says why",
                         subject->name, subject->name);
    if (r < 0)
        return error_set(error, r, "cannot read the report of %s: %m", subject->name);
    if (streq(path, "-") && isatty(STDOUT_FILENO)) {
        output_foreign("", buffer_text(&text));
        return 0;
    }
    if (streq(path, "-"))
        r = fd_write_all(STDOUT_FILENO, text.data, text.size);
    else if (lstat(path, &st) == 0 && !S_ISREG(st.st_mode))
        return error_set(error, -EINVAL, "%s is not a regular file; name one, or - for the standard output",
                         path);
    else
        r = file_replace(path, text.data, text.size, 0644);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}
