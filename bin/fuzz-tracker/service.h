/* How GitHub, GitLab and Gitea differ. Each is a row. */
#pragma once

#include "config/config.h"

typedef struct Service {
    const char *name;
    const char *token_needs; /* ends "give the token ..." */

    /* The address of the project in the API, from the one that a browser shows. The caller frees it. */
    char *(*project_api)(const char *url);

    const char *private_key; /* of a project; private_value is its JSON if only members can see that */
    const char *private_value;

    /* Of an issue. */
    const char *body_key;
    const char *number_key;
    const char *url_key;
    const char *issues_query;  /* for all issues, in an order that new ones do not disturb; a time follows */
    const char *comments_path; /* below the issue */
    const char *comments_query;

    const char *edit_method;
    const char *state_key;
    const char *state_values[2]; /* to reopen, and to close */
    bool labels_by_edit;         /* and not by a POST to its labels */
} Service;

const Service *service_of(const Receiver *receiver);
