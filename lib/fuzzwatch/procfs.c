#include "fuzzwatch/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool fuzzwatch_proc_is_absent(int error) {
    /* ENODEV is from a cgroup that was removed while we read it. */
    return error == ENOENT || error == ESRCH || error == EACCES || error == EPERM || error == ENODEV;
}

static int read_all(int fd, ProcText *text) {
    for (size_t size = 0;;) {
        if (size + 1 >= text->capacity) {
            const size_t capacity = text->capacity ? 2 * text->capacity : 4096;
            char *data = realloc(text->data, capacity);
            if (!data)
                return -ENOMEM;
            *text = (ProcText){ data, capacity };
        }
        const ssize_t n = TEMP_FAILURE_RETRY(read(fd, text->data + size, text->capacity - size - 1));
        if (n < 0)
            return fuzzwatch_proc_is_absent(errno) ? 0 : -errno;
        size += (size_t) n;
        text->data[size] = '\0';
        if (n == 0)
            return 1;
    }
}

int fuzzwatch_proc_read(ProcText *text, const char *format, ...) {
    char path[PATH_MAX];
    va_list ap;

    va_start(ap, format);
    const int length = vsnprintf(path, sizeof path, format, ap);
    va_end(ap);
    if (length < 0 || length >= (int) sizeof path)
        return 0;

    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fuzzwatch_proc_is_absent(errno) ? 0 : -errno;
    const int r = read_all(fd, text);
    (void) close(fd);
    return r;
}

/* A frozen thread looks asleep, just as a deadlocked one does. Only its cgroup tells. */
int fuzzwatch_proc_is_frozen(ProcText *text, pid_t pid) {
    static const struct {
        const char *label; /* before the path, in /proc/PID/cgroup */
        const char *mount;
        const char *file;
        const char *frozen;
    } freezers[] = {
        { "0::", "/sys/fs/cgroup", "cgroup.events", "frozen 1" },
        { "0::", "/sys/fs/cgroup/unified", "cgroup.events", "frozen 1" },
        { ":freezer:", "/sys/fs/cgroup/freezer", "freezer.state", "FR" }, /* FROZEN or FREEZING */
    };
    ProcText groups = { 0 };
    int r = fuzzwatch_proc_read(&groups, "/proc/%d/cgroup", pid);
    const bool listed = r > 0;

    r = listed ? 0 : r;
    for (size_t i = 0; listed && r == 0 && i < sizeof freezers / sizeof *freezers; i++) {
        const char *path = groups.data ? strstr(groups.data, freezers[i].label) : NULL;
        if (!path)
            continue;
        path += strlen(freezers[i].label);
        r = fuzzwatch_proc_read(text, "%s%.*s/%s", freezers[i].mount, (int) strcspn(path, "\n"), path,
                                freezers[i].file);
        if (r > 0)
            r = text->data && strstr(text->data, freezers[i].frozen);
    }
    free(groups.data);
    return r;
}
