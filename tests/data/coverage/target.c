/* A fuzzer with a linked library and a loaded one. An input's first byte may be an order. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int Classify(const uint8_t *data, size_t size);

Classify linked_classify;
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void never_called(const uint8_t *data);

static Classify *loaded_classify;
static volatile int sink, primed;

static Classify *load(const char *variable) {
    const char *path = getenv(variable);
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (path && !library) {
        (void) fprintf(stderr, "%s\n", dlerror());
        exit(3);
    }
    return library ? (Classify *) dlsym(library, "loaded_classify") : NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc, (void) argv;
    loaded_classify = load("AT_START");
    return 0;
}

void never_called(const uint8_t *data) {
    if (data[0] == 1)
        sink = 1;
    else if (data[1] == 2)
        sink = 2;
    else if (data[2] == 3)
        sink = 3;
}

static void count_digit(void) {
    sink++; /* a digit */
}

static void count_capital(void) {
    sink--;
}

static void *in_thread(void *path) {
    FILE *file = fopen(path, "r");
    if (!file || fclose(file) != 0)
        abort();
    return NULL;
}

static void obey(const uint8_t *data, size_t size) {
    pthread_t thread;
    switch (data[0]) {
    case '!':
        sink = data[size];
        break;
    case '#':
        abort();
    case '$':
        exit(0);
    case '%':
        for (;;)
            (void) pause();
    case '&':
        (void) pthread_create(&thread, NULL, in_thread, (char[]){ "/dev/null" });
        (void) pthread_join(thread, NULL);
        break;
    case '(':
        sink = load("FIRST")(data, size);
        break;
    case ')':
        sink = load("SECOND")(data, size);
        break;
    case '*':
        primed = 1;
        break;
    case '+':
        if (primed)
            abort();
        break;
    case ',':
        if (primed)
            sink = 7;
        break;
    default:
        break;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0)
        obey(data, size);
    for (size_t i = 0; i < size; i++)
        if (data[i] >= '0' && data[i] <= '9')
            count_digit();
        else if (data[i] >= 'A' && data[i] <= 'Z')
            count_capital();
    sink = linked_classify(data, size);
    if (loaded_classify)
        sink = loaded_classify(data, size);
    return 0;
}
