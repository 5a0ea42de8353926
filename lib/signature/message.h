/* Messages, without the parts that come from the input. */
#pragma once

#include "base/buffer.h"
#include "signature/scan.h"

/* The opening words, up to the first that holds a digit, a quote or other punctuation. */
Span message_stem(Span message);

/* The words that carry on the sentence from its stem, past the stem's limit and past numbers, with the blank
 * before them. They are for the title only, and may be none. */
Span message_sequel(Span message);

/* Appends message with "N" for each number, decimal or hexadecimal. */
void message_mask(Span message, Buffer *out);
