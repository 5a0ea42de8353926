/* Which variables and words may go into a text that leaves the host, such as a bug report. */
#pragma once

#include <stdbool.h>

/* Such as "--api-key=..." or "https://user:password@host", anywhere in the text. */
bool text_holds_secret(const char *text);

/* Takes NAME=VALUE. False if the name speaks of a secret, or the value could be one. */
bool variable_is_public(const char *assignment);
