/* Removes what a CI service, Compose or a journal has put around each line of a report. */
#pragma once

#include "base/buffer.h"
#include "signature/scan.h"

typedef enum Strangers {
    STRANGERS_DROP, /* remove the lines that other services wrote to the same log */
    STRANGERS_KEEP, /* keep them, so that each line keeps its number */
} Strangers;

/* Returns text itself, or a copy in scratch without prefixes and carriage returns. */
Span margin_strip(Span text, Strangers strangers, Buffer *scratch);
