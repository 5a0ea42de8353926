/* Hangs of many shapes. The input is the name of the function that holds the loop. It is a libFuzzer target,
 * or with -DWITH_MAIN a program that reads standard input. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define INLINED __attribute__((always_inline)) static inline

static volatile unsigned sink;
static volatile int forever = 1;
static unsigned char big[1 << 18];

APART static unsigned checksum(size_t size) {
    unsigned sum = sink;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + big[i];
    return sum;
}

INLINED unsigned inlined_checksum(size_t size) {
    unsigned sum = sink;
    for (size_t i = 0; i < size; i++)
        sum = sum * 33 + big[i];
    return sum;
}

APART static void wait_a_bit(void) {
    (void) sleep(1);
    sink++;
}

APART static void tight(void) {
    while (forever)
        sink++;
}

APART static void slow_callee(void) {
    while (forever)
        big[0] = (unsigned char) checksum(sizeof big);
}

APART static void inlined_callee(void) {
    while (forever)
        big[0] = (unsigned char) inlined_checksum(sizeof big);
}

INLINED void inlined_loop(const char *text) {
    size_t at = 0;
    while (text[at] != '\0') {
        if (text[at] == '_')
            sink += checksum(1000);
        else
            at++;
    }
}

APART static void library_callee(void) {
    while (forever) {
        void *volatile copy = malloc(sizeof big);
        memcpy(copy, big, sizeof big);
        free(copy);
    }
}

APART static void sleeping_callee(void) {
    while (forever)
        wait_a_bit();
}

APART static void printing(void) {
    while (forever)
        (void) printf("%u\n", checksum(sizeof big));
}

APART static void forking(void) {
    while (forever) {
        int status;
        if (fork() == 0)
            _exit(checksum(1) == 1);
        if (wait(&status) < 0 || !WIFEXITED(status))
            abort();
    }
}

APART static void deadlock(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void) pthread_mutex_lock(&lock);
    (void) pthread_mutex_lock(&lock);
    sink++;
}

/* The list at depth 3 never ends. Its items are lists too, which do, and take nearly all the time. */
static void parse_list(int depth);

APART static void parse_value(int depth) {
    if (depth < 6)
        parse_list(depth + 1);
    else
        big[0] = (unsigned char) checksum(sizeof big);
    sink++;
}

APART static void parse_list(int depth) {
    do
        parse_value(depth);
    while (forever & (depth == 3));
}

APART static void *spinning_worker(void *unused) {
    while (forever)
        big[0] = (unsigned char) checksum(sizeof big);
    return unused;
}

APART static void *waking_worker(void *unused) {
    while (forever)
        wait_a_bit();
    return unused;
}

APART static void join(void *(*worker)(void *) ) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, worker, NULL) == 0)
        (void) pthread_join(thread, NULL);
}

/* No hang: it ends soon after it has come to be traced. */
APART static void slow(void) {
    for (int traced = 0; traced < 100;) {
        char status[4096] = "";
        FILE *file = fopen("/proc/self/status", "re");
        (void) !fread(status, 1, sizeof status - 1, file);
        (void) fclose(file);
        traced += !strstr(status, "TracerPid:\t0\n");
        (void) usleep(1000);
    }
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    static const struct {
        const char *name;
        void (*function)(void);
    } plain[] = {
        { "tight", tight },
        { "slow_callee", slow_callee },
        { "inlined_callee", inlined_callee },
        { "library_callee", library_callee },
        { "sleeping_callee", sleeping_callee },
        { "printing", printing },
        { "forking", forking },
        { "deadlock", deadlock },
        { "slow", slow },
    };
    char name[32] = "";

    memcpy(name, data, size < sizeof name ? size : sizeof name - 1);
    (void) puts("begun");
    for (size_t i = 0; i < sizeof plain / sizeof plain[0]; i++)
        if (strcmp(name, plain[i].name) == 0)
            plain[i].function();
    if (strcmp(name, "inlined_loop") == 0)
        inlined_loop(name);
    if (strcmp(name, "parse_list") == 0)
        parse_list(0);
    if (strcmp(name, "spinning_worker") == 0)
        join(spinning_worker);
    if (strcmp(name, "waking_worker") == 0)
        join(waking_worker);
    return 0;
}

#ifdef WITH_MAIN
int main(void) {
    char data[32];
    return LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, stdin));
}
#endif
