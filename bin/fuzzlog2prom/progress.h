/* What fuzzlog2prom tells a person about the stream. */
#pragma once

#include "fuzzer-set.h"
#include "tail.h"

/* One line of the figures so far, summed over the fuzzers. */
char *progress_format(const FuzzerSet *fuzzers);

/* Warns, with the likely remedy and the last line, if no status line has come. Before the end of the input,
 * an engine that has merely not got that far causes no warning. Returns whether it warned. */
bool progress_warn_if_none(const FuzzerSet *fuzzers, const Tail *tail, bool ended);
