/* The node_exporters that run on this host, as their command lines describe them. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

typedef struct Exporter {
    pid_t pid;
    bool collects;    /* its textfile collector is on */
    Strv directories; /* patterns, in its own view of the file system */
    char *url;        /* NULL unless it is to be reached on our loopback */
} Exporter;

typedef struct ExporterList {
    Exporter *items;
    size_t count;
} ExporterList;

ExporterList exporters_find(void);
void exporter_list_done(ExporterList *list);

/* Whether one of its directories is ours, even under another name in a container. */
bool exporter_reads(const Exporter *exporter, const char *directory);

/* Appends the metrics of its textfile collector. */
int exporter_scrape(const Exporter *exporter, Buffer *out, Error *error);
