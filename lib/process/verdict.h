/* How the run of an input has ended, as fuzz-exec tells fuzz-triage. An exit status cannot say that, since
 * a target may exit with any. So it goes as a line on a pipe of its own; fuzz-exec(1) gives the format. */
#pragma once

#include "base/quantity.h"
#include "process/status.h"

#define VERDICT_FD_VARIABLE "FUZZPIPE_VERDICT_FD"

/* How long fuzz-trace may take to say where a run hangs. */
#define VERDICT_STACK_TIMEOUT (45 * SECOND)

/* What fuzz-exec --check says of an input that does not fail. Of one that does, it names the Kind. */
#define CHECK_PASSED "passed"
#define CHECK_SKIPPED "skipped"

typedef enum RunVerdictKind {
    VERDICT_PASSED,
    VERDICT_FAILED, /* the status is the target's own */
    VERDICT_HUNG,
    VERDICT_OUT_OF_MEMORY,
    VERDICT_INCONCLUSIVE,
    VERDICT_CANNOT_RUN,
} RunVerdictKind;

typedef struct RunVerdict {
    RunVerdictKind kind;
    int status; /* to exit with */
} RunVerdict;

/* What a status means where nothing else is known. */
RunVerdict verdict_of_status(int status);

/* The pipe that our parent has named in VERDICT_FD_VARIABLE, or -1. Call it before opening any file. */
int verdict_inherited_fd(void);
void verdict_write(int fd, RunVerdict verdict);

/* Reads the verdict of a command that has ended with status. Returns false if it has given none, or one with
 * another status, as when a script around fuzz-exec exits with a status of its own. */
bool verdict_read(int fd, int status, RunVerdict *ret_verdict);

/* The scheduled time that a target may take to start, if an input may take budget. */
int64_t verdict_start_up_limit(int64_t budget);

/* fuzz-exec needs to be told apart, since it sets the target's variables and watches the target by itself. */
bool verdict_is_fuzz_exec(const char *program);
