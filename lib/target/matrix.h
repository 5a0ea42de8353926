/* The targets.json that a Lodestar build writes: {"include": [{"target", "max_input_len"}...]}. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct MatrixEntry {
    char *target;
    int64_t max_input_len;
    int64_t corpus_version; /* ABSENT in the earlier form */
} MatrixEntry;

typedef struct Matrix {
    MatrixEntry *items; /* in the file's order; at least one, and no name twice */
    size_t count;
} Matrix;

/* An error starts with the path. Keys that we do not know are passed over. */
int matrix_read(const char *path, Matrix *ret_matrix, Error *error);
int matrix_parse(const char *text, const char *path, Matrix *ret_matrix, Error *error);

void matrix_done(Matrix *matrix);
