/* A corpus: a flat directory of inputs, each named by its SHA-1 as libFuzzer names them.
 * An engine may be reading and writing it all the while. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

typedef struct Corpus {
    const char *path;
    int fd;
    int except_fd; /* a directory of inputs that are to stay out, or -1 */
} Corpus;

/* Opens path, which it borrows, and makes it if it is missing. except names the directory of inputs
 * that are to stay out; it may be NULL or missing. Returns 0 or a negative errno. */
int corpus_open(const char *path, const char *except, Corpus *ret_corpus, Error *error);

/* Adds an input, so that an engine sees all of it or nothing. It is not synced: what a power
 * failure has cut short, the next call replaces. Returns 1, or 0 if the input was there or is to
 * stay out, or a negative errno. */
int corpus_add(const Corpus *corpus, const void *data, size_t size, Error *error);

/* The same, for InputReader.take. */
int corpus_take(void *corpus, const void *data, size_t size, Error *error);

/* Adds an input of one byte, which any limit allows, to the corpus at path. Returns as corpus_add(). */
int corpus_add_minimal(const char *path, Error *error);

void corpus_close(Corpus *corpus);

/* Adds the regular files directly in the directory from to the corpus at path. */
int corpus_fill(const char *path, const char *except, const char *from, Error *error);

/* Whether a build that has failed on so many of a corpus's inputs is to blame, and not they. */
static inline bool corpus_blames_build(size_t failed, size_t inputs) {
    return failed >= 8 && failed > inputs / 2;
}

/* Adds the names in a directory, which need not exist. */
int corpus_list(const char *path, Strv *names, Error *error);
