/* Crashes that print no stack without a sanitizer. Standard input is the name of the function that fails. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static volatile int zero;
static int *volatile nowhere;
static void (*volatile no_function)(void);

__attribute__((always_inline)) static inline void store(void) {
    *nowhere = 1;
}

APART static void bad_call(void) {
    no_function();
    zero++;
}

APART static void in_library(void) {
    zero = (int) strlen((const char *) nowhere);
}

APART static void asserts(void) {
    assert(zero == 1);
}

APART static void recurse(void) {
    if (zero == 0)
        recurse();
    zero++;
}

APART static void *in_thread(void *unused) {
    *nowhere = 2;
    return unused;
}

int main(void) {
    char name[32] = "";
    pthread_t thread;

    (void) !fread(name, 1, sizeof name - 1, stdin);
    (void) printf("read %s\n", name);
    if (strcmp(name, "store") == 0)
        store();
    if (strcmp(name, "bad_call") == 0)
        bad_call();
    if (strcmp(name, "in_library") == 0)
        in_library();
    if (strcmp(name, "asserts") == 0)
        asserts();
    if (strcmp(name, "leak") == 0)
        for (int i = 0; i < 100; i++)
            nowhere = malloc(sizeof *nowhere);
    if (strcmp(name, "recurse") == 0)
        recurse();
    if (strcmp(name, "in_thread") == 0 && pthread_create(&thread, NULL, in_thread, NULL) == 0)
        (void) pthread_join(thread, NULL);
    return 0;
}
