#include "metrics.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "host/textfile.h"
#include "metrics/exposition.h"

static const MetricFamily troubles_family = { "troubles", METRIC_GAUGE,
                                              "What keeps fuzzpipe from its work just now, by kind." };
static const MetricFamily restarts_family = {
    "daemon_restarts_total", METRIC_COUNTER, "Times that systemd has started one of fuzzpipe's daemons again."
};

static void add_sample(Buffer *out, const MetricFamily *family, const char *label, const char *value,
                       unsigned number) {
    CLEANUP(buffer_done) Buffer labels = { 0 };
    metric_label(&labels, label, value);
    metric_sample(out, METRIC_PREFIX, family, &labels, number);
}

/* The full disk that we are to tell of may be this one. The old file already has the room that we need. */
static void overwrite(const char *path, const Buffer *text) {
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd >= 0 && fd_write_all(fd, text->data, text->size) == 0)
        (void) !ftruncate(fd, (off_t) text->size);
}

void metrics_publish(const Config *config, Manager *manager, const TroubleList *troubles) {
    AUTO_FREE char *path = path_join(config->textfile, TEXTFILE_HEALTH);
    CLEANUP(buffer_done) Buffer text = { 0 };
    unsigned counts[TROUBLE_KIND_COUNT] = { 0 };

    LIST_FOREACH (trouble, troubles)
        counts[trouble->kind]++;
    metric_header(&text, METRIC_PREFIX, &troubles_family);
    for (TroubleKind kind = 0; kind < TROUBLE_KIND_COUNT; kind++)
        add_sample(&text, &troubles_family, "kind", trouble_kind_names[kind], counts[kind]);

    if (manager)
        metric_header(&text, METRIC_PREFIX, &restarts_family);
    for (const char *const *unit = daemon_units; manager && *unit; unit++)
        add_sample(&text, &restarts_family, "unit", *unit, manager_count_restarts(manager, *unit));

    if (metric_file_replace(path, &text) < 0)
        overwrite(path, &text);
}

void metrics_remove(const Config *config) {
    AUTO_FREE char *path = path_join(config->textfile, TEXTFILE_HEALTH);
    (void) unlink(path);
}
