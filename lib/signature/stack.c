#include "signature/stack.h"

#include "signature/runtime.h"

enum {
    /* libFuzzer's code is one contiguous piece that ends with main(). This is an upper bound on its size. */
    ENGINE_SIZE = 0x40000,
    ENGINE_FRAMES_MIN = 4,
};

Stack stack_of(const Report *report, unsigned number) {
    Stack stack = { report->frames, report->frames + report->count };
    while (stack.at < stack.end && stack.at->stack < number)
        stack.at++;
    while (stack.at < stack.end && stack.end[-1].stack > number)
        stack.end--;
    return stack;
}

const Frame *stack_take_own(Stack *stack) {
    for (; stack->at < stack->end; stack->at++)
        if (frame_is_own(stack->at))
            return stack->at++;
    return NULL;
}

const Frame *stack_first_own(Stack stack) {
    return stack_take_own(&stack);
}

static uint64_t offset_of(const Frame *frame) {
    char digits[sizeof "0x" + 16] = "";
    const Span text = span_head(span_after_last(frame->module, '+'), sizeof digits - 1);
    if (!span_is_empty(text))
        memcpy(digits, text.at, span_size(text));
    return strtoull(digits, NULL, 16);
}

Stack stack_without_engine(Stack stack) {
    const Frame *end = stack.end - 1; /* _start, unless the stack is a leak's */
    while (end > stack.at && !frame_in_system_library(end))
        end--;
    while (end > stack.at && frame_in_system_library(end))
        end--;
    const Frame *entry = end;
    while (end > stack.at && frame_is_nameless(end) && offset_of(entry) - offset_of(end) < ENGINE_SIZE)
        end--;
    if (entry - end >= ENGINE_FRAMES_MIN && end > stack.at)
        stack.end = end + 1;
    return stack;
}
