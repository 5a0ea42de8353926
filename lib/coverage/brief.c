#include "coverage/brief.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "signature/name.h"

static char *shorten(const char *function) {
    if (!function)
        return NULL;

    const FunctionName name = frame_name(&(Frame){ .function = span_of(function, strlen(function)) });
    return name.size > 0 ? xstrndup(name.text, name.size)
                         : xstrndup(function, strnlen(function, sizeof name.text));
}

char *coverage_brief_function(const json_t *row) {
    return shorten(json_get_text(row, "function"));
}

char *coverage_brief_copy(const json_t *row) {
    AUTO_FREE char *function = coverage_brief_function(row),
                   *holder = shorten(json_get_text(row, "inlined_in"));
    return function && holder ? xasprintf("%s, inlined in %s", function, holder) : TAKE(function);
}

char *coverage_brief_next(const json_t *blocker) {
    const char *file = json_get_text(blocker, "next_file");
    const int64_t line = json_get_count(blocker, "next_line");
    return file && line > 0 ? xasprintf("%s:%" PRId64, path_basename(file), line) : NULL;
}
