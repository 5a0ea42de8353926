/* Prometheus's text format, as far as node_exporter's textfile collector takes it.
 *
 * node_exporter drops series without a word when two files disagree on a family's HELP or TYPE, so
 * each family is defined once, in the table of the one program that writes it. */
#pragma once

#include "base/buffer.h"

#define METRIC_PREFIX "fuzz_"

typedef enum MetricType {
    METRIC_GAUGE,
    METRIC_COUNTER,
} MetricType;

typedef struct MetricFamily {
    const char *name; /* without the prefix */
    MetricType type;
    const char *help;
} MetricFamily;

/* Adds name="value" to a list of labels. The value may be any bytes. */
void metric_label(Buffer *labels, const char *name, const char *value);

/* Adds a family's HELP and TYPE; all its samples must follow before the next family. */
void metric_header(Buffer *out, const char *prefix, const MetricFamily *family);
void metric_sample(Buffer *out, const char *prefix, const MetricFamily *family, const Buffer *labels,
                   double value);

/* Replaces the file at path atomically, readable by everyone. Returns 0 or a negative errno. */
int metric_file_replace(const char *path, const Buffer *text);
