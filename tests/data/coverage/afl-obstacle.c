/* One obstacle, among larger pieces of code that would pass for blockers in an AFL++ build: what runs once
 * before the first input, what runs after the last, and what nothing calls.
 * LAZY is for AFL++'s driver, in place of afl-main.c. */
#include <stdint.h>
#include <string.h>

#define APART __attribute__((noinline))
#define TEST(n)                                                                                              \
    if (sink == (n))                                                                                         \
    sink += (n)
#define TESTS(n)                                                                                             \
    TEST(n);                                                                                                 \
    TEST((n) + 1);                                                                                           \
    TEST((n) + 2);                                                                                           \
    TEST((n) + 3)

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int choose(size_t size);
int after_the_choice(int number);
void behind_the_obstacle(size_t size);
void never_called(void);
void set_up_once(void);
void tear_down(void);

static volatile int sink = -1;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
APART int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void) argc, (void) argv;
#ifndef LAZY
    set_up_once();
#endif
    return 0;
}

/* Debian 12's AFL++ counts one of these two values with the guard of the next function. */
APART int choose(size_t size) {
    return size > 3 ? -7 : -9; /* a choice */
}

APART int after_the_choice(int number) {
    TEST(number);
    return number;
}

APART void behind_the_obstacle(size_t size) {
    TESTS(30);
    sink = size > 20 ? -2 : -5;
    sink = size > 30 ? -3 : -8;
}

APART void never_called(void) {
    TESTS(40);
    TESTS(50);
}

APART void set_up_once(void) {
    TESTS(60);
    TESTS(70);
}

#ifndef LAZY
APART void tear_down(void) {
    TESTS(80);
    TESTS(90);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
#ifdef LAZY
    static volatile int is_set_up;
    if (!is_set_up)
        set_up_once();
    is_set_up = 1;
#endif
    sink = choose(size);
    if (size >= 8 && memcmp(data, "sesame!!", 8) == 0) /* the obstacle */
        behind_the_obstacle(size);
    return 0;
}
