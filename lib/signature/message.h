/* Messages, without the parts that come from the input. */
#pragma once

#include "base/buffer.h"
#include "signature/scan.h"

/* The opening words, up to the first that holds a digit, a quote or other punctuation. */
Span message_stem(Span message);

/* Appends message with "N" for each number, decimal or hexadecimal. */
void message_mask(Span message, Buffer *out);
