/* fuzz-launch's marks, which say whose output follows, and when it was written. */
#pragma once

#include "reader.h"

/* text is what follows EVENT_MARK. A mark that is damaged, or of an unknown event, is skipped. */
void marks_read(LogReader *reader, Span text);

/* Makes origin that of the stream's one fuzzer, and returns the fuzzer. */
Fuzzer *marks_set_origin(LogReader *reader, const EventOrigin *origin);
