/* One frame of a stack, and whether it is the target's own. */
#pragma once

#include "signature/scan.h"

typedef struct Place {
    Span file;
    int64_t line; /* 0 if unknown, as is column */
    int64_t column;
} Place;

typedef enum Language {
    LANGUAGE_NATIVE,
    LANGUAGE_GO,
    LANGUAGE_JAVA,
    LANGUAGE_PYTHON,
} Language;

/* Each span borrows from the report, and may be empty. */
typedef struct Frame {
    Language language;
    unsigned stack; /* which of the report's stacks, from 1 */
    Span function;
    Place place;
    Span module; /* NAME+0xOFFSET */
    Span source; /* the statement, which Python prints */
} Frame;

typedef struct FunctionName {
    char text[160];
} FunctionName;

/* Reads FILE[:LINE[:COLUMN]]. */
Place place_parse(Span text);

/* Whether the file belongs to a C, C++, Rust or Zig standard library, or to a sanitizer. */
bool place_is_runtime(Place place);

/* Reads what follows "#N " in a sanitizer's stack. */
Frame frame_parse(Span text);

/* The function without what compilers disagree on: types, parameters and the suffixes of clones. */
FunctionName frame_name(const Frame *frame);

bool frame_in_system_library(const Frame *frame);

/* Has a name, and is not of an engine, a sanitizer or a standard library. */
bool frame_is_own(const Frame *frame);

/* The function that the engine calls, which has one name in every target. */
bool frame_is_harness(const Frame *frame);

/* Is named like a function that fails or allocates for its caller, such as die() or xmalloc(). */
bool frame_is_helper(const Frame *frame);
