/* Statistics files: AFL++'s fuzzer_stats, which has a key on each line, and its plot_data and
 * honggfuzz's --statsfile, which are tables under a header. Their names mean the same throughout. */
#pragma once

#include "engine.h"

enum {
    STATS_COLUMNS_MAX = 32
};

/* Start it as { 0 }. */
typedef struct StatsLog {
    unsigned char columns[STATS_COLUMNS_MAX]; /* the meaning of each */
    size_t column_count;
    int64_t started, updated, uptime; /* as the lines above the count gave them */
    bool other_process;               /* started has changed */
} StatsLog;

/* Reads "key : value". */
LineRole stats_read_pair(Fuzzer *fuzzer, const LogLine *line);

/* Reads a row, or a header that has key_column, by which this engine's tables are recognised. */
LineRole stats_read_table(Fuzzer *fuzzer, const LogLine *line, const char *key_column);
