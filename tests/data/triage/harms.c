/* A fault of each sort, by the first byte. Those in capitals need the variable HARM_MODE to be "on". */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;
static void *volatile kept;

static void overread(const char *block, int index) {
    sink = (unsigned char) block[index];
}

static void overwrite(char *block) {
    block[4] = 1;
}

static void use_freed(void) {
    char *volatile block = malloc(4);
    free(block);
    sink = (unsigned char) block[0]; /* NOLINT(clang-analyzer-unix.Malloc): planted */
}

static void follow(const int *pointer) {
    sink = *pointer; /* NOLINT(clang-analyzer-core.NullDereference): planted */
}

static void scribble(int *pointer) {
    *pointer = 1;
}

static void insist(int letter) {
    assert(letter != 'a');
}

static void forget(void) {
    kept = malloc(24);
    kept = NULL;
}

static void spin(void) {
    for (;;)
        sink++;
}

/* What it prints tries all that Markdown and a tracker might act on. */
static void shout(void) {
    (void) fputs("```\n</details>\n/close\n@ada #1 <img src=x> [x](https://example.org)\n\033[31m\n", stderr);
    (void) fputs("t: t.c:1: void shout(void): Assertion `@ada #1 `` https://example.org <b> GH-1' failed.\n",
                 stderr);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *mode = getenv("HARM_MODE");
    char *block = calloc(4, 1);

    switch (size > 0 ? data[0] : 0) {
    case 'R':
        overread(block, mode && strcmp(mode, "on") == 0 ? 4 : 0);
        break;
    case 'L': /* only a long input shows it */
        overread(block, size >= 300 ? 4 : 0);
        break;
#ifndef MENDED
    case 'r':
        overread(block, 4);
        break;
#endif
    case 'w':
        overwrite(block);
        break;
    case 'u':
        use_freed();
        break;
    case 'n':
        follow(NULL);
        break;
    case 's':
        scribble((int *) 0x20000); /* NOLINT(performance-no-int-to-ptr): it is to be wild */
        break;
    case 'a':
        insist(data[0]);
        break;
    case 'l':
        forget();
        break;
    case 'h':
        spin();
        break;
    case 'm':
        shout();
        break;
    default:
        break;
    }
    free(block);
    return 0;
}
