/* Something to watch. usage: work burn MILLISECONDS | spin THREADS | deadlock */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *spin(void *unused) {
    for (volatile unsigned turns = 0;; turns++)
        continue;
    return unused;
}

static void *take_lock(void *unused) {
    (void) pthread_mutex_lock(&lock);
    return unused;
}

int main(int argc, char **argv) {
    const long amount = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    pthread_t thread;

    if (argc == 3 && strcmp(argv[1], "burn") == 0) {
        while (clock() < amount * (CLOCKS_PER_SEC / 1000))
            continue;
        return EXIT_SUCCESS;
    }
    if (argc == 3 && strcmp(argv[1], "spin") == 0) {
        for (long i = 1; i < amount; i++)
            if (pthread_create(&thread, NULL, spin, NULL) != 0)
                return EXIT_FAILURE;
        (void) spin(NULL);
    }
    if (argc == 2 && strcmp(argv[1], "deadlock") == 0) {
        (void) take_lock(NULL);
        if (pthread_create(&thread, NULL, take_lock, NULL) == 0)
            (void) pthread_join(thread, NULL);
    }
    return EXIT_FAILURE;
}
