/* Guesses from its name whether a function only acts for its caller. A wrong guess may split a bug, and
 * never merges two. */
#pragma once

#include "signature/frame.h"

typedef enum Service {
    SERVICE_FAILING,    /* die(), Logger::flush() */
    SERVICE_ALLOCATING, /* xmalloc(), Arena::grow() */
} Service;

/* The last word of its name says so. */
bool frame_offers(const Frame *frame, Service service);

/* Some word of its name or of its file's name says so. */
bool frame_may_offer(const Frame *frame, Service service);

/* It offers either service, or its last word is one such as "check" or "free". */
bool frame_is_helper(const Frame *frame);
