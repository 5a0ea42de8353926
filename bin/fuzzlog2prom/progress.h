/* What fuzzlog2prom tells a person about the stream. */
#pragma once

#include "roster.h"
#include "tail.h"

/* One line of the figures so far, summed over the fuzzers. */
char *progress_format(const Roster *roster);

/* Says so, with the likely cure and the last line, if no status line has come. Before the end of the input,
 * an engine that has merely not got that far is left in peace. Returns whether it said anything. */
bool progress_warn_if_none(const Roster *roster, const Tail *tail, bool ended);
