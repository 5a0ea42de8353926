/* A differential fuzzer with four modules, each of which gives an input's second byte as its answer. The
 * first byte says who errs:
 *
 *     a  One is wrong; but on a single byte, Two is
 *     r  One rejects the input; -DMENDED mends a, and leaves this
 *     e  all but One fail, in words of their own, and the driver takes all errors for one
 *     l  the answers are long and have several lines, and One's differs only at the end
 *     c  One is wrong, and Tri, which the driver then never reaches, crashes
 *
 * It talks like bitcoinfuzz, or with -DFOREIGN in a dialect of its own. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 4,
    ANSWER_SIZE = 3000,
};

static const char *const keys[COUNT] = { "k1", "k2", "k3", "k4" };
static const char *const names[COUNT] = { "One", "Two", "Tri", "Vier" };

#ifdef FOREIGN
#define VARIABLE "BACKENDS"
#define LOG "VERBOSE"
#define LOADED "using %s\n"
#define ANSWER "%.0s=> %s\n"
#else
#define VARIABLE "MODULES"
#define LOG "LOG_OUTPUTS"
#define LOADED "  [1] %s\n"
#define ANSWER "Module: %s\nResult: %s\n"
#endif

static int is_chosen(int module) {
    const char *chosen = getenv(VARIABLE);
    return !chosen || strstr(chosen, keys[module]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc, (void) argv;
    (void) setvbuf(stdout, NULL, _IOLBF, 0);
#ifndef FOREIGN
    const char *chosen = getenv(VARIABLE);
    if (chosen && chosen[0] != 'k') {
        puts("Compiled modules: k1, k2, k3, k4");
        abort();
    }
    puts("Loaded Modules (4):");
#endif
    for (int module = 0; module < COUNT; module++)
        if (is_chosen(module))
            printf(LOADED, names[module]);
    return 0;
}

static void ask(int module, const uint8_t *data, size_t size, char answer[static ANSWER_SIZE]) {
    const int letter = size > 0 ? data[0] : 0, value = size > 1 ? data[1] : 1;
#ifdef MENDED
    const int wrong = -1;
#else
    const int wrong = size == 1;
#endif

    (void) snprintf(answer, ANSWER_SIZE, "%d", value + ((letter == 'a' || letter == 'c') && module == wrong));
    if (letter == 'r' && module == 0)
        (void) snprintf(answer, ANSWER_SIZE, "invalid");
    if (letter == 'e' && module > 0)
        (void) snprintf(answer, ANSWER_SIZE, "ERR:%s says no", names[module]);
    if (letter == 'l')
        (void) snprintf(answer, ANSWER_SIZE, "first\n\033[2J<b>%2000d", module == 0);
    if (letter == 'c' && module == 2)
        abort();
}

static int agree(const char *a, const char *b) {
    return strcmp(a, b) == 0 || (strncmp(a, "ERR:", 4) == 0 && strncmp(b, "ERR:", 4) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char answers[COUNT][ANSWER_SIZE];

    for (int module = 0, last = -1; module < COUNT; module++) {
        if (!is_chosen(module))
            continue;
        ask(module, data, size, answers[module]);
        if (getenv(LOG))
            printf(ANSWER, names[module], answers[module]);
        if (last >= 0 && !agree(answers[last], answers[module])) {
#ifdef FOREIGN
            printf("DIFF in decode of %zu bytes: %s vs %s\n", size, names[last], names[module]);
#else
            printf("MISMATCH DETECTED between %s and %s!\n  Difference at position 0\n", names[last],
                   names[module]);
            printf("  %s (excerpt): %.9s\n  %s (excerpt): %.9s\n", names[last], answers[last], names[module],
                   answers[module]);
#endif
            abort();
        }
        last = module;
    }
    return 0;
}
