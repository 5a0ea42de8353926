/* A target whose input is a word that chooses a fault. With $ANY_BYTE, that word stands for every input
 * that starts with a byte over 127, so that a fuzzer soon finds it, and no other fault can be reached.
 * $START_UP is a time to sleep before the first input. -DPLAIN makes a program that reads its argument or
 * standard input, for AFL++ and for replayers. */
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int sink;
static int *volatile nowhere;
static void *volatile kept;

static void scale(void) {
    sink = 2;
    sink = sink * 0x7fffffff;
}

static void branch_on_garbage(void) {
    int *garbage = malloc(sizeof *garbage);
    if (*garbage) /* NOLINT: the planted fault */
        sink = 1;
    free(garbage);
}

static void *count_up(void *unused) {
    for (int i = 0; i < 100000; i++)
        sink++;
    return unused;
}

static void race(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, count_up, NULL);
    count_up(NULL);
    pthread_join(thread, NULL);
}

static void check(const char *word) {
    assert(strcmp(word, "first") != 0);
    assert(strcmp(word, "second") != 0);
}

static void read_header(void) {
    sink = *nowhere;
}

static void write_body(void) {
    *nowhere = 1;
}

/* These two sleep, so that a busy host cannot starve them of a verdict. */
static void wait_for_rows(void) {
    for (;;)
        usleep(200000);
}

static void wait_for_columns(void) {
    for (;;)
        usleep(300000);
}

static void devour(void) {
    for (;;)
        kept = memset(malloc(1 << 20), 1, 1 << 20);
}

static void leak(void) {
    /* Several blocks, since a leak of one is now and then missed. */
    for (volatile int i = 0; i < 8; i++)
        kept = malloc(8);
    kept = NULL;
}

static void ask_too_much(void) {
    kept = malloc((size_t) 1 << 60);
}

static void say_and_abort(void) {
    printf("never flushed\n");
    abort();
}

static void say_user(void) {
    printf("uid %d, gid %d, %d groups\n", getuid(), getgid(), getgroups(0, NULL));
}

static void obey(const char *word) {
    static const struct {
        const char *word;
        void (*fault)(void);
    } faults[] = {
        { "overflow", scale },
        { "garbage", branch_on_garbage },
        { "race", race },
        { "read", read_header },
        { "write", write_body },
        { "rows", wait_for_rows },
        { "columns", wait_for_columns },
        { "devour", devour },
        { "leak", leak },
        { "huge", ask_too_much },
        { "say", say_and_abort },
        { "user", say_user },
    };

    check(word);
    if (strncmp(word, "exit ", 5) == 0)
        _exit(atoi(word + 5));
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strcmp(word, faults[i].word) == 0)
            faults[i].fault();
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { /* NOLINT: libFuzzer gives the prototype */
    (void) argc, (void) argv;
    /* In steps, since a stall of the host would use up one long sleep, and count as lost time. */
    for (int tenths = atoi(getenv("START_UP") ?: "0") * 10; tenths > 0; tenths--)
        usleep(100000);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *chosen = getenv("ANY_BYTE");
    char word[16] = "";

    memcpy(word, data, size < sizeof word ? size : 0);
    if (!chosen)
        obey(word);
    else if (size > 0 && data[0] > 127)
        obey(chosen);
    return 0;
}

#ifdef PLAIN
int main(int argc, char **argv) {
    FILE *input = argc > 1 ? fopen(argv[1], "r") : stdin;
    uint8_t data[64];

    LLVMFuzzerInitialize(&argc, &argv);
    return LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, input));
}
#endif
