/* One try at one receiver. Each returns 0, or a negative errno with the reason. */
#pragma once

#include "base/error.h"
#include "event/json.h"

typedef struct Failure {
    Error error;
    bool is_refusal;     /* the receiver has seen the event and said no; otherwise it may be down or busy */
    int64_t retry_after; /* how long it has asked us to wait, or 0 */
} Failure;

/* The caller has added the key "text" to event. output becomes the command's stdout, as in Spawn.fds. */
int deliver_to_command(const Strv *command, const json_t *event, int64_t timeout, int output,
                       Failure *failure);
int deliver_to_webhook(const char *url, const json_t *event, int64_t timeout, Failure *failure);
