#include "coverage/brief.h"

#include "signature/name.h"

char *coverage_brief_function(const json_t *row) {
    const char *function = json_get_text(row, "function");
    if (!function)
        return NULL;

    const FunctionName name = frame_name(&(Frame){ .function = span_of(function, strlen(function)) });
    return name.size > 0 ? xstrndup(name.text, name.size)
                         : xstrndup(function, strnlen(function, sizeof name.text));
}
