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

/* What a frame of the runtime says of those that are deeper in the stack. */
typedef enum Callees {
    CALLEES_ANY,     /* nothing: it may call the target, as qsort() does */
    CALLEES_RUNTIME, /* they do its work, unless the target has replaced one of them */
    CALLEES_ENDING,  /* it ends the program, so even a handler of the target's is not the cause */
} Callees;

Callees runtime_callees(const Frame *frame);

/* The function that the engine calls, which has one name in every target. */
bool frame_is_harness(const Frame *frame);

/* Whether it runs programs in Python, Java, JavaScript, Ruby, Lua or Perl. */
bool frame_is_interpreter(const Frame *frame);
