/* A stranger's program, in C and in C++. It watches the process named, or itself, and prints the end. */
#if __has_include(<fuzzwatch.h>)
#include <fuzzwatch.h>
#else
#include "fuzzwatch/fuzzwatch.h" /* for the linter, which sees only the source tree */
#endif

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const pid_t root = argc > 1 ? (pid_t) strtol(argv[1], NULL, 10) : getpid();
    char text[FUZZWATCH_TEXT_MAX];
    FuzzwatchReport report;
    Fuzzwatch *watch;
    int verdict;

    if (fuzzwatch_new(root, FUZZWATCH_BUDGET_MIN, 0, &watch) < 0)
        return EXIT_FAILURE;
    while ((verdict = fuzzwatch_check(watch)) == FUZZWATCH_CONTINUE)
        (void) poll(NULL, 0, fuzzwatch_timeout(watch));
    fuzzwatch_report(watch, &report);
    (void) fuzzwatch_free(watch);
    if (verdict < 0)
        return EXIT_FAILURE;

    (void) fuzzwatch_format(&report, text, sizeof text);
    (void) printf("%s: %s\n", fuzzwatch_verdict_name(verdict), text);
    return EXIT_SUCCESS;
}
