/* Writing HTML in which data cannot become markup. */
#pragma once

#include "base/buffer.h"

/* Appends format, which is markup. Each %s is text, fit for an element or a quoted attribute, with
 * its control characters shown as \xNN. The only other conversions are %d and %zu. */
void html(Buffer *out, const char *format, ...) PRINTF(2, 3);

/* Text for a <pre>: as %s, but newlines stay. */
void html_lines(Buffer *out, const char *text);
