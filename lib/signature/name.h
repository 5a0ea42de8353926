/* The name of a frame's function, as it is in every build. */
#pragma once

#include "signature/frame.h"

typedef struct FunctionName {
    char text[160];
    size_t size;
    char trait[96]; /* of a Rust method; one type may have a method of one name from two traits */
} FunctionName;

/* The function without what compilers disagree on: mangling, types, parameters and the suffixes of clones
 * and closures. */
FunctionName frame_name(const Frame *frame);

static inline Span name_span(const FunctionName *name) {
    return span_of(name->text, name->size);
}

/* Whether the functions are in one outermost namespace, or have one prefix such as "png_". */
bool frames_in_same_scope(const Frame *a, const Frame *b);

/* Whether the function is a closure with a generic name, such as "<anonymous>" or "operator()". */
bool frame_is_anonymous(const Frame *frame);

/* Appends to a name, for the parser of each language. What does not fit is left out. */
void name_add(FunctionName *name, Span part);

/* Consumes a bracketed group, with those inside it, and returns what it held. */
Span name_take_group(Span *text);

bool name_is_rust(const Frame *frame);
FunctionName name_of_rust(Span symbol);
