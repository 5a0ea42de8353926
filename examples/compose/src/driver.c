/* Gives each input to every module, and aborts when one differs from the one before it.
 * FUZZ names the target. MODULES lists the modules, with commas; unset or empty, it means all. */
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

enum {
    HEADER_SIZE = 14,
    TEXT_SIZE = 64,
};

typedef struct Answer {
    const char *module;
    int value;
} Answer;

typedef struct Target {
    const char *name;
    /* Turns an input into the text for the modules, or declines it. */
    bool (*prepare)(const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]);
    int (*ask)(const Module *module, const char *text);
    void (*report)(const char *text, Answer previous, Answer next);
} Target;

static const Module *const modules[] = { &module_alpha, &module_beta, &module_gamma };
static bool enabled[ARRAY_SIZE(modules)];
static const Target *target;

/* By default ASan holds back 256 MB of what libFuzzer frees, in each worker. */
const char *__asan_default_options(void) {
    return "quarantine_size_mb=1";
}

/* Each byte has a branch of its own, so the fuzzer finds them one by one, over a few seconds. */
static bool has_header(const uint8_t *data, size_t size, const char header[static HEADER_SIZE]) {
    const char *text = (const char *) data;
    return size >= HEADER_SIZE && text[0] == header[0] && text[1] == header[1] && text[2] == header[2] &&
           text[3] == header[3] && text[4] == header[4] && text[5] == header[5] && text[6] == header[6] &&
           text[7] == header[7] && text[8] == header[8] && text[9] == header[9] && text[10] == header[10] &&
           text[11] == header[11] && text[12] == header[12] && text[13] == header[13];
}

static bool take_text(const char *header, const uint8_t *data, size_t size, char ret_text[static TEXT_SIZE]) {
    if (!has_header(data, size, header) || size - HEADER_SIZE >= TEXT_SIZE)
        return false;
    memcpy(ret_text, data + HEADER_SIZE, size - HEADER_SIZE);
    ret_text[size - HEADER_SIZE] = '\0';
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
    const int address = module->address_parse(text);
    if (address == INVALID)
        return INVALID;
    module->address_format(address, again);
    return module->address_parse(again);
}

static void print_value(int value) {
    if (value == INVALID)
        puts("invalid");
    else
        printf("%d\n", value);
}

/* Real projects print their mismatches in more than one form, and so do these two. */
static void report_script(const char *text, Answer previous, Answer next) {
    (void) text;
    printf("Script evaluation failed\nModule: %s\nResult: ", next.module);
    print_value(next.value);
    printf("Module: %s\nResult: ", previous.module);
    print_value(previous.value);
}

static void report_address(const char *text, Answer previous, Answer next) {
    printf("Input address: %s\n", text);
    printf("MISMATCH DETECTED between %s and %s!\n  %s: ", previous.module, next.module, previous.module);
    print_value(previous.value);
    printf("  %s: ", next.module);
    print_value(next.value);
}

static const Target targets[] = {
    { "script", prepare_script, ask_script, report_script },
    { "address_parse", prepare_address, ask_address, report_address },
    { "roundtrip", prepare_roundtrip, ask_roundtrip, report_address },
};

/* Every mismatch ends here, so all have the same stack: only the printed report tells them apart. */
static void verify_match(const char *text, Answer previous, Answer next) {
    if (previous.value == next.value)
        return;
    target->report(text, previous, next);
    (void) fflush(stdout);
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

static void enable_module(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
        if (strcmp(modules[i]->name, name) == 0) {
            enabled[i] = true;
            return;
        }
    (void) fprintf(stderr, "ERROR: Module '%s' is not compiled in; there are ALPHA, BETA and GAMMA\n", name);
    abort();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc;
    (void) argv;
    choose_target(getenv("FUZZ"));

    const char *chosen = getenv("MODULES");
    char *list = strdup(chosen && *chosen ? chosen : "ALPHA,BETA,GAMMA");
    for (const char *name = strtok(list, ", "); name; name = strtok(NULL, ", "))
        enable_module(name);
    free(list);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char text[TEXT_SIZE];
    if (!target->prepare(data, size, text))
        return 0;

    Answer previous = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
        if (!enabled[i])
            continue;
        const Answer next = { modules[i]->name, target->ask(modules[i], text) };
        if (previous.module)
            verify_match(text, previous, next);
        previous = next;
    }
    return 0;
}
