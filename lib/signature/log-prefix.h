/* Removes what a CI service, Compose or a journal has put around each line of a report. */
#pragma once

#include "base/buffer.h"
#include "signature/scan.h"

typedef enum OtherServices {
    OTHER_SERVICES_DROP, /* remove the lines that other services wrote to the same log */
    OTHER_SERVICES_KEEP, /* keep them, so that each line keeps its number */
} OtherServices;

/* Returns text itself, or a copy in scratch without prefixes and carriage returns. */
Span log_prefix_strip(Span text, OtherServices others, Buffer *scratch);
