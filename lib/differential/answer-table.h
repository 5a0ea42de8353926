/* How many inputs each module of a differential fuzzer answers, as a table on stdout. */
#pragma once

#include "event/json.h"

/* rows is an array of what "fuzz-triage modules --json" prints. */
void answer_table_print(const json_t *rows);
