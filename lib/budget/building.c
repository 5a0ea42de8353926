#include "budget/building.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>

#include "base/bell.h"
#include "base/error.h"
#include "base/path.h"
#include "state/layout.h"

#define CLAIM_FILE "building"

static void tell_budgetd(const char *state) {
    AUTO_FREE char *bell = path_join(state, BUDGET_BELL);
    bell_ring(bell);
}

int building_claim(const char *state, int64_t millicores) {
    AUTO_FREE char *path = path_join(state, CLAIM_FILE);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660);

    /* The number has a fixed width, so that it replaces the last one whole. */
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0 || dprintf(fd, "%12" PRId64 "\n", millicores) < 0)
        return negative_errno();
    tell_budgetd(state);
    return take_fd(&fd);
}

void building_release(const char *state, int *fd) {
    if (*fd < 0)
        return;
    closep(fd);
    tell_budgetd(state);
}

int64_t building_millicores(const char *state) {
    AUTO_FREE char *path = path_join(state, CLAIM_FILE);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char text[16] = "";

    if (fd < 0 || flock(fd, LOCK_SH | LOCK_NB) == 0 || read(fd, text, sizeof text - 1) <= 0)
        return 0;
    return MAX(strtoll(text, NULL, 10), 0);
}
