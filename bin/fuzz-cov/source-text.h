/* Finds the text that a source file had when it was compiled. */
#pragma once

#include "base/buffer.h"
#include "event/json.h"
#include "source-map.h"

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

/* Where source may lie, if it is not where it was compiled. */
typedef struct SourceSearch {
    const Strv *directories;
    json_t *owners; /* for each end of a path, such as /src/lib.rs, the shortest of the build's that has it */
} SourceSearch;

SourceSearch source_search_new(const SourceMap *source, const Strv *directories);
void source_search_done(SourceSearch *search);

/* Looks at the file's path, and then under each directory for ever shorter ends of it. Reads at most limit
 * bytes. Only with SOURCE_KEPT does text hold the file. */
SourceState source_text_find(const SourceFile *file, const SourceEvidence *evidence,
                             const SourceSearch *search, size_t limit, Buffer *text);
