/* One try at one receiver. Each returns 0, or a negative errno with the reason. */
#pragma once

#include "base/error.h"
#include "event/json.h"

/* The caller has added the key "text" to event. */
int deliver_to_command(const Strv *command, const json_t *event, int64_t timeout, Error *error);
int deliver_to_webhook(const char *url, const json_t *event, int64_t timeout, Error *error);
