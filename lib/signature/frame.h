/* One frame of a stack. An "own" frame is one that certainly runs the target's code. */
#pragma once

#include "signature/scan.h"

typedef struct Place {
    Span file;
    int64_t line; /* 0 if unknown, as is column */
    int64_t column;
} Place;

typedef enum Language {
    LANGUAGE_NATIVE, /* C, C++ or Rust */
    LANGUAGE_GO,
    LANGUAGE_JAVA,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_PYTHON,
    LANGUAGE_ZIG,
} Language;

/* Whose code a frame runs. */
typedef enum FrameOwner {
    OWNER_UNKNOWN, /* perhaps a library's, which many of the target's bugs pass through */
    OWNER_RUNTIME, /* surely an engine's, a sanitizer's or a standard library's */
    OWNER_TARGET,
} FrameOwner;

/* Each span borrows from the report, and may be empty. */
typedef struct Frame {
    Language language;
    FrameOwner owner; /* see owner.h */
    unsigned stack;   /* which of the report's stacks, from 1 */
    Span function;
    Place place;
    Span module; /* NAME+0xOFFSET */
    Span source; /* the statement, which Python prints */
} Frame;

/* Reads FILE[:LINE[:COLUMN]]. */
Place place_parse(Span text);

static inline Span place_file_name(Place place) {
    return span_after_last(place.file, '/');
}

/* Reads what follows "#N " in a sanitizer's stack. */
Frame frame_parse(Span text);

/* Whether the code was built with debugging information. A file name alone does not show that: a symboliser
 * may give the bare name of a source or object file without it. */
static inline bool frame_has_source(const Frame *frame) {
    return frame->place.line > 0 || span_has(frame->place.file, "/");
}

/* Whether the frame has only a module and an offset, and may be the target's. A frame in a stripped C library
 * does not count. */
static inline bool frame_is_nameless(const Frame *frame) {
    return span_is_empty(frame->function) && !span_is_empty(frame->module) && frame->owner != OWNER_RUNTIME;
}

/* Has a name, and is not surely the runtime's. */
static inline bool frame_may_be_own(const Frame *frame) {
    return !span_is_empty(frame->function) && frame->owner != OWNER_RUNTIME;
}

static inline bool frame_is_own(const Frame *frame) {
    return frame_may_be_own(frame) && frame->owner == OWNER_TARGET;
}

static inline Span frame_identity(const Frame *frame) {
    return span_is_empty(frame->function) ? frame->module : frame->function;
}
