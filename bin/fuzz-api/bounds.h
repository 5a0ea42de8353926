/* What a client may ask for. fuzz-api(8) states each. */
#pragma once

enum {
    /* With a log for each stream, and a database and a bus for each worker, they fit 1024 descriptors. */
    CONNECTIONS_MAX = 512,
    STREAMS_MAX = 256,
    WORKERS_MAX = 16,

    IDLE_SECONDS = 30,
    HEAD_BYTES_MAX = 16 * 1024,
    BODY_BYTES_MAX = 256 * 1024,
    PAGE_ROWS_MAX = 100,
    TAIL_LINES_MAX = 10000,
    LINE_BYTES_MAX = 8 * 1024,
    VALUE_BYTES_MAX = 1024, /* of a text in a body */
};
