/* Figures → metrics, and status events under the same names. */
#pragma once

#include "fuzzer-set.h"

/* Adds the metrics of each fuzzer that has shown an engine or belongs to a campaign. labels, as
 * metric_label() makes them, are added to every series. */
void export_metrics(const FuzzerSet *fuzzers, const char *prefix, const Buffer *labels, Buffer *out);

/* Sends a status event if the figures have changed since the last. Its time is that of the last
 * status line, or now if there has been none. */
void export_status_event(Fuzzer *fuzzer, int64_t now);
