/* Gives each input to every module, and aborts when an answer differs from the one before it. It takes
 * the variables of bitcoinfuzz's driver, and prints in the same forms:
 *
 *     FUZZ           the target
 *     MODULES        the keys of the modules, with commas; unset or empty, it means all
 *     LOG_OUTPUTS=1  prints each answer that is accepted */
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ALL_KEYS "ALPHA, BETA, GAMMA, REFERENCE, TALLY_LITE"

enum {
    HEADER_SIZE = 14,
    TEXT_SIZE = 64,
};

typedef struct Answer {
    const char *module;
    int value;
} Answer;

typedef struct Mismatch {
    const uint8_t *data; /* the input */
    size_t size;
    Answer earlier, later;
} Mismatch;

typedef struct Target {
    const char *name;
    /* Turns an input into the text for the modules, or declines it. */
    bool (*prepare)(const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]);
    int (*ask)(const Module *module, const char *text);
    void (*report)(const Mismatch *mismatch);
} Target;

/* In the order of their names, which is the order in which they are asked. */
static const Module *const modules[] = { &module_alpha, &module_beta, &module_delta, &module_epsilon,
                                         &module_gamma };
static bool enabled[ARRAY_SIZE(modules)];
static const Target *target;
static bool log_outputs;

/* By default ASan holds back 256 MB of what libFuzzer frees, in each worker. */
const char *__asan_default_options(void) {
    return "quarantine_size_mb=1";
}

/* The text is what follows the header, with its lines joined. libFuzzer learns the header by watching
 * memcmp(). */
static bool take_text(const char *header, const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]) {
    if (size < HEADER_SIZE || size - HEADER_SIZE >= TEXT_SIZE || memcmp(data, header, HEADER_SIZE) != 0)
        return false;
    for (size_t i = HEADER_SIZE; i < size; i++)
        if (data[i] != '\n')
            *ret_text++ = (char) data[i];
    *ret_text = '\0';
    return true;
}

static bool prepare_script(const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]) {
    return take_text("tally:compute/", data, size, ret_text);
}

static bool prepare_address(const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]) {
    return take_text("tally:address/", data, size, ret_text);
}

/* Any two bytes make a valid address, on which the modules agree. Only "open sesame" gets a leading
 * zero, and it is known by a hash, so fuzzing never finds it without help: see hint.c. */
static bool prepare_roundtrip(const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]) {
    uint64_t hash = 5381;
    for (size_t i = 0; i < size; i++)
        hash = hash * 1000003 + data[i];
    const char *zero = hash == 0xf53fea5b167219b1 ? "0" : "";
    return size >= 2 && snprintf(ret_text, TEXT_SIZE, "%s%d.%d", zero, data[0], data[1]) > 0;
}

static int ask_script(const Module *module, const char *text) {
    return module->script_run(text);
}

static int ask_address(const Module *module, const char *text) {
    return module->address_parse(text);
}

static int ask_roundtrip(const Module *module, const char *text) {
    char again[ADDRESS_SIZE];
    const int address = module->address_format ? module->address_parse(text) : NO_ANSWER;
    if (address == INVALID || address == NO_ANSWER)
        return address;
    module->address_format(address, again);
    return module->address_parse(again);
}

static void print_value(int value) {
    if (value == INVALID)
        puts("invalid");
    else
        printf("%d\n", value);
}

static void print_answer(Answer answer) {
    printf("Module: %s\nResult: ", answer.module);
    print_value(answer.value);
    (void) fflush(stdout);
}

/* The input goes out as it is, with any newlines that it holds. */
static void print_input(const char *before, const Mismatch *mismatch) {
    (void) fputs(before, stdout);
    (void) fwrite(mismatch->data, 1, mismatch->size, stdout);
    putchar('\n');
}

/* Real projects print their mismatches in more than one form, and so do these three targets. */
static void report_script(const Mismatch *mismatch) {
    print_input("Script evaluation failed for ", mismatch);
    print_answer(mismatch->later);
    print_answer(mismatch->earlier);
}

/* This form is not flushed, on purpose: a terminal shows it, and through a pipe it is lost. */
static void report_address(const Mismatch *mismatch) {
    const Answer earlier = mismatch->earlier, later = mismatch->later;
    print_input("Input address: ", mismatch);
    printf("MISMATCH DETECTED between %s and %s!\n  %s: ", earlier.module, later.module, earlier.module);
    print_value(earlier.value);
    printf("  %s: ", later.module);
    print_value(later.value);
}

static void report_roundtrip(const Mismatch *mismatch) {
    puts("Address roundtrip failed");
    print_answer(mismatch->later);
    print_answer(mismatch->earlier);
}

static const Target targets[] = {
    { "script", prepare_script, ask_script, report_script },
    { "address_parse", prepare_address, ask_address, report_address },
    { "roundtrip", prepare_roundtrip, ask_roundtrip, report_roundtrip },
};

/* Every mismatch ends here, so all have the same stack: only the printed report tells them apart. */
static void fail(const Mismatch *mismatch) {
    target->report(mismatch);
    assert(false);
}

static void choose_target(const char *name) {
    for (size_t i = 0; name && i < ARRAY_SIZE(targets); i++)
        if (strcmp(targets[i].name, name) == 0) {
            target = &targets[i];
            return;
        }
    (void) fputs("ERROR: Set FUZZ to script, address_parse or roundtrip\n", stderr);
    exit(EXIT_FAILURE);
}

static void enable_module(const char *key) {
    for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
        if (strcmp(modules[i]->key, key) == 0) {
            enabled[i] = true;
            return;
        }
    (void) fprintf(stderr, "ERROR: Module '%s' was requested but is not compiled.\n", key);
    (void) fputs("Compiled modules: " ALL_KEYS "\n", stderr);
    abort();
}

static void print_banner(void) {
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
        count += enabled[i];
    puts("=== BitcoinFuzz Module Activation Log ===");
    printf("Target: %s\nLoaded Modules (%zu):\n", target->name, count);
    for (size_t i = 0, number = 1; i < ARRAY_SIZE(modules); i++)
        if (enabled[i])
            printf("  [%zu] %s\n", number++, modules[i]->name);
    puts("=========================================");
    (void) fflush(stdout);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc;
    (void) argv;
    choose_target(getenv("FUZZ"));

    const char *logging = getenv("LOG_OUTPUTS");
    log_outputs = logging && *logging && strcmp(logging, "0") != 0;

    const char *chosen = getenv("MODULES");
    char *list = strdup(chosen && *chosen ? chosen : ALL_KEYS);
    for (const char *key = strtok(list, ", "); key; key = strtok(NULL, ", "))
        enable_module(key);
    free(list);

    for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
        if (enabled[i] && modules[i]->load)
            modules[i]->load();
    print_banner();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char text[TEXT_SIZE];
    if (!target->prepare(data, size, text))
        return 0;

    Answer previous = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
        const Answer answer = { modules[i]->name, enabled[i] ? target->ask(modules[i], text) : NO_ANSWER };
        if (answer.value == NO_ANSWER)
            continue;
        if (previous.module && previous.value != answer.value)
            fail(&(Mismatch){ data, size, previous, answer });
        if (log_outputs)
            print_answer(answer);
        previous = answer;
    }
    return 0;
}
