#include "base/splitter.h"

#include <string.h>

static void forget_complete(Splitter *splitter) {
    if (splitter->complete)
        buffer_clear(&splitter->pending);
    splitter->complete = false;
}

static bool hand_over(Splitter *splitter, bool cut, Line *ret_line) {
    *ret_line = (Line){ buffer_text(&splitter->pending), splitter->pending.size, cut };
    splitter->complete = true;
    return true;
}

bool splitter_next(Splitter *splitter, const char **data, size_t *size, Line *ret_line) {
    forget_complete(splitter);
    const size_t room = splitter->limit - splitter->pending.size;
    const char *newline = memchr(*data, '\n', MIN(*size, room + 1));
    const size_t taken = newline ? (size_t) (newline - *data) : MIN(*size, room);

    buffer_append(&splitter->pending, *data, taken);
    *data += taken + (newline != NULL);
    *size -= taken + (newline != NULL);
    return (newline || *size > 0) && hand_over(splitter, !newline, ret_line);
}

bool splitter_finish(Splitter *splitter, Line *ret_line) {
    forget_complete(splitter);
    return splitter->pending.size > 0 && hand_over(splitter, false, ret_line);
}

void splitter_done(Splitter *splitter) {
    buffer_done(&splitter->pending);
}
