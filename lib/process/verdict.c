#include "process/verdict.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sysexits.h>

#include "base/path.h"
#include "base/text.h"

#define START_UP_MAX (10 * MINUTE)

enum {
    START_UP_BUDGETS = 120,
    EXIT_INTERRUPTED = 72, /* libFuzzer's */
};

static const char *const names[] = {
    [VERDICT_PASSED] = "passed",
    [VERDICT_FAILED] = "failed",
    [VERDICT_HUNG] = "hung",
    [VERDICT_OUT_OF_MEMORY] = "out-of-memory",
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_CANNOT_RUN] = "cannot-run",
};

RunVerdict verdict_of_status(int status) {
    switch (status) {
    case EXIT_SUCCESS:
        return (RunVerdict){ VERDICT_PASSED, status };
    case EXIT_HUNG:
        return (RunVerdict){ VERDICT_HUNG, status };
    case EXIT_INTERRUPTED:
    case EXIT_INCONCLUSIVE:
    case EXIT_SIGNAL + SIGKILL:
    case EXIT_SIGNAL + SIGTERM:
        return (RunVerdict){ VERDICT_INCONCLUSIVE, status };
    case EX_CONFIG:
    case EXIT_CANNOT_RUN:
    case EXIT_NOT_EXECUTABLE:
    case EXIT_NOT_FOUND:
        return (RunVerdict){ VERDICT_CANNOT_RUN, status };
    default:
        return (RunVerdict){ VERDICT_FAILED, status };
    }
}

/* A program between our parent and us may have closed the pipe but kept the variable. */
int verdict_inherited_fd(void) {
    const char *text = getenv(VERDICT_FD_VARIABLE);
    struct stat st;
    int64_t fd;

    if (!text || parse_integer(text, STDERR_FILENO + 1, INT32_MAX, &fd) < 0)
        return -1;
    return fstat((int) fd, &st) == 0 && S_ISFIFO(st.st_mode) ? (int) fd : -1;
}

void verdict_write(int fd, RunVerdict verdict) {
    (void) dprintf(fd, "%s %d\n", names[verdict.kind], verdict.status);
}

bool verdict_read(int fd, int status, RunVerdict *ret_verdict) {
    char text[64] = "", *rest = text;
    int64_t given;

    (void) !read(fd, text, sizeof text - 1);
    const int kind = name_lookup(names, ARRAY_SIZE(names), strsep(&rest, " "));
    if (kind < 0 || !rest || parse_integer(strsep(&rest, "\n"), status, status, &given) < 0)
        return false;
    *ret_verdict = (RunVerdict){ (RunVerdictKind) kind, status };
    return true;
}

int64_t verdict_start_up_limit(int64_t budget) {
    return budget >= START_UP_MAX ? budget : MIN(budget * START_UP_BUDGETS, START_UP_MAX);
}

bool verdict_is_fuzz_exec(const char *program) {
    return streq(path_basename(program), "fuzz-exec");
}
