#include "base/file.h"
#include "event/event.h"
#include "triaged.h"

char *child_output(int fd) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    if (lseek(fd, 0, SEEK_SET) == 0)
        (void) fd_read_all(fd, EVENT_SIZE_MAX, &text);
    return xstrndup(buffer_text(&text), text.size - (text.size > 0 && text.data[text.size - 1] == '\n'));
}
