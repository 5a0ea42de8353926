/* A differential fuzzer that talks like bitcoinfuzz, and whose faults a test writes down. The variable RULES
 * has words such as Bx=bad: module B answers "bad" to inputs that hold an x, or with * to all. The answer
 * "none" is no answer, and "crash" is a crash. Without a rule, a module answers "ok". Its target is FUZZ, and
 * like the real one, musig2_key_agg logs no answers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 5,
    ANSWER_SIZE = 16,
};

static const char *const names[COUNT] = { "A", "B", "C", "D", "E" };

static const char *variable(const char *name) {
    return getenv(name) ? getenv(name) : "";
}

/* A module's key is its name. */
static int is_chosen(int module) {
    return !*variable("MODULES") || strstr(variable("MODULES"), names[module]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc, (void) argv;
    (void) setvbuf(stdout, NULL, _IOLBF, 0);
    if (variable("MODULES")[strspn(variable("MODULES"), "ABCDE,")]) {
        puts("Compiled modules: A, B, C, D, E");
        exit(EXIT_FAILURE);
    }
    printf("Target: %s\nLoaded Modules (5):\n", variable("FUZZ"));
    for (int module = 0; module < COUNT; module++)
        if (is_chosen(module))
            printf("  [%d] %s\n", module + 1, names[module]);
    return 0;
}

/* The last rule that applies counts. */
static void ask(int module, const uint8_t *data, size_t size, char answer[static ANSWER_SIZE]) {
    (void) snprintf(answer, ANSWER_SIZE, "ok");
    for (const char *rule = variable("RULES"); *rule; rule += strcspn(rule, " "), rule += *rule == ' ')
        if (rule[0] == names[module][0] && (rule[1] == '*' || memchr(data, rule[1], size)))
            (void) snprintf(answer, ANSWER_SIZE, "%.*s", (int) strcspn(rule + 3, " "), rule + 3);
    if (strcmp(answer, "crash") == 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int logs = *variable("LOG_OUTPUTS") && strcmp(variable("FUZZ"), "musig2_key_agg") != 0;
    char answers[COUNT][ANSWER_SIZE];

    for (int module = 0, last = -1; module < COUNT; module++) {
        if (!is_chosen(module))
            continue;
        ask(module, data, size, answers[module]);
        if (strcmp(answers[module], "none") == 0)
            continue;
        if (last >= 0 && strcmp(answers[last], answers[module]) != 0) {
            printf("Parse failed\nModule: %s\nResult: %s\nModule: %s\nResult: %s\n", names[module],
                   answers[module], names[last], answers[last]);
            abort();
        }
        if (logs)
            printf("Module: %s\nResult: %s\n", names[module], answers[module]);
        last = module;
    }
    return 0;
}
