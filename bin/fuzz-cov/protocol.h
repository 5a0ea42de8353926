/* What differs between engines: how a harness is started, how it is given an input, and how it shows that it
 * is done with one. */
#pragma once

#include <linux/filter.h>

#include "tracee.h"

/* The process finds each input in this file. */
#define INPUT_FD 3
#define INPUT_PATH "/proc/self/fd/3"

enum {
    INHERITED_MAX = 3
};

typedef struct Launch {
    Strv argv, env;
    struct sock_fprog filter; /* chooses the system calls at which the process stops */
    struct {
        int ours, theirs;
    } inherited[INHERITED_MAX]; /* descriptors for it, beside INPUT_FD */
    size_t inherited_count;
} Launch;

/* Those that take an Error return a negative errno on failure. The last two may be NULL. */
struct Protocol {
    const char *binary;   /* what speaks it, for a message */
    const char *no_edges; /* what is said after the name of a binary that has none */
    bool uses_guards;
    bool forks; /* inputs run in children of the process */

    /* Sorts the words that follow the binary into its arguments and the corpora. */
    void (*split)(const Strv *words, Strv *command, Strv *corpora);

    /* launch->env has our environment already. */
    int (*prepare)(Tracee *tracee, Launch *launch, Error *error);

    /* Judges a stop of a process that the tracee owns, and returns a TraceeEvent. */
    int (*judge)(Tracee *tracee, pid_t pid, int status, Error *error);

    /* Puts what the last input has reached into the tables. */
    void (*collect)(Tracee *tracee);

    /* Makes the stopped process ready to run the input, which is in its file by now. */
    int (*hand_over)(Tracee *tracee, const void *data, size_t size, Error *error);

    /* Given what the process has printed as it started: see tracee_unseen_counters(). */
    int64_t (*count_unseen)(const char *output, size_t size, const Tables *tables);

    /* Frees what prepare() has made, even if that failed. */
    void (*release)(Tracee *tracee);
};

extern const Protocol libfuzzer_protocol;
extern const Protocol aflpp_protocol;

/* Stands for the input's file in the arguments of an AFL++ build. */
#define AFLPP_PLACEHOLDER "@@"

/* If the file has AFL++'s runtime, makes harness one of AFL++'s. */
void aflpp_recognise(const char *path, Harness *harness);
