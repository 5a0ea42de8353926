/* Which of a program's lines says why it did not start. */
#pragma once

#include "engine/engine.h"

/* Takes a line that the engine's own reader does not know. Signs.complaint becomes the first line that is
 * known to give a reason. If there is none, it is the last line that sounds like an error, followed by the
 * very last line. */
void complaint_read_line(Signs *signs, const char *line);

/* Takes heading for the reason, and has the next line added to it. */
void complaint_begin(Signs *signs, const char *heading);

/* Adds text to the complaint, after a colon. */
void complaint_extend(Signs *signs, const char *text);

/* For when the engine turns out to be well. */
void complaint_withdraw(Signs *signs);
