#include "base/bell.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"

static int fifo_open(const char *path, int access) {
    struct stat st;
    AUTO_CLOSE int fd = open(path, access | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY);
    if (fd < 0 || fstat(fd, &st) < 0)
        return negative_errno();
    return S_ISFIFO(st.st_mode) ? take_fd(&fd) : -EBADFD;
}

int bell_open(const char *path) {
    if (mkfifo(path, 0660) < 0 && errno != EEXIST)
        return negative_errno();
    /* We open it for writing too. Otherwise we would read an end of file each time that a writer closes
     * it. */
    return fifo_open(path, O_RDWR);
}

void bell_clear(int fd) {
    char rings[256];
    while (read(fd, rings, sizeof rings) > 0)
        continue;
}

void bell_ring(const char *path) {
    /* We open it for reading too. Otherwise a listener that exits just now would cause a SIGPIPE. */
    AUTO_CLOSE int fd = fifo_open(path, O_RDWR);
    if (fd >= 0)
        (void) !write(fd, "", 1);
}

int bell_watch(const char *path) {
    return fifo_open(path, O_WRONLY);
}

bool bell_has_listener(const char *path) {
    AUTO_CLOSE int fd = bell_watch(path);
    return fd != -ENXIO && fd != -ENOENT;
}
