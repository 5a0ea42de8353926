/* Finds the text that a source file had when it was compiled. */
#pragma once

#include "base/buffer.h"
#include "event/json.h"
#include "results.h"

typedef enum SourceState {
    SOURCE_MISSING,
    SOURCE_TOO_LARGE,
    SOURCE_CHANGED,
    SOURCE_KEPT,
    SOURCE_STATE_COUNT,
} SourceState;

/* What a module says of its source. */
typedef struct SourceEvidence {
    json_t *checksums; /* as checksums_read() gives them */
    int64_t built_at;  /* in seconds */
} SourceEvidence;

SourceEvidence source_evidence_read(const Results *results, const Module *module);
void source_evidence_done(SourceEvidence *evidence);

/* Looks at path, and then under each of directories for ever shorter ends of it. Reads at most limit bytes.
 * Only with SOURCE_KEPT does text hold the file. */
SourceState source_text_find(const char *path, const SourceEvidence *evidence, const Strv *directories,
                             size_t limit, Buffer *text);
