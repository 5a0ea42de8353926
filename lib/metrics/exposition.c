#include "metrics/exposition.h"

#include "base/file.h"
#include "base/text.h"

void metric_label(Buffer *labels, const char *name, const char *value) {
    AUTO_FREE char *repaired = utf8_repair(value, strlen(value));
    buffer_printf(labels, "%s%s=\"", labels->size > 0 ? "," : "", name);
    /* These are the only escapes: any other makes node_exporter drop the whole file. */
    for (const char *c = repaired; *c; c++)
        if (*c == '\n')
            buffer_puts(labels, "\\n");
        else if (*c == '\\' || *c == '"')
            buffer_printf(labels, "\\%c", *c);
        else
            buffer_append(labels, c, 1);
    buffer_puts(labels, "\"");
}

void metric_header(Buffer *out, const char *prefix, const MetricFamily *family) {
    buffer_printf(out, "# HELP %s%s %s\n", prefix, family->name, family->help);
    buffer_printf(out, "# TYPE %s%s %s\n", prefix, family->name,
                  family->type == METRIC_COUNTER ? "counter" : "gauge");
}

void metric_sample(Buffer *out, const char *prefix, const MetricFamily *family, const Buffer *labels,
                   double value) {
    buffer_printf(out, "%s%s", prefix, family->name);
    if (labels && labels->size > 0)
        buffer_printf(out, "{%s}", labels->data);
    buffer_printf(out, " %.15g\n", value);
}

int metric_file_replace(const char *path, const Buffer *text) {
    return file_replace(path, buffer_text(text), text->size, 0644);
}
