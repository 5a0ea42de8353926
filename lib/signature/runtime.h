/* What is known of engines, sanitizers and standard libraries, which together are the runtime. */
#pragma once

#include "signature/frame.h"

/* Whether the file surely belongs to the runtime. */
bool place_is_runtime(Place place);

/* Whether the path is relative, and starts with a folder that glibc has. A target may have it too. */
bool place_is_like_glibc(Place place);

bool frame_in_system_library(const Frame *frame);

/* Whether the frame, taken by itself, is surely the runtime's. */
bool frame_is_runtime(const Frame *frame);

/* What a runtime frame tells us about the frames that it has called. */
typedef enum Callees {
    CALLEES_ANY,     /* nothing: it may call the target, as qsort() does */
    CALLEES_RUNTIME, /* they are the runtime's too, unless they have a source file */
    CALLEES_ENDING,  /* it ends the program, so none of them is the cause, even the target's */
} Callees;

Callees runtime_callees(const Frame *frame);

/* Whether it is the function that the engine calls, which has the same name in every target. */
bool frame_is_harness(const Frame *frame);

/* Whether it runs programs in Python, Java, JavaScript, Ruby, Lua or Perl. */
bool frame_is_interpreter(const Frame *frame);
