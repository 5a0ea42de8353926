/* One service or volume, merged from every file that defines a part of it. */
#pragma once

#include "compose/project.h"

enum {
    EXTENDS_DEPTH_MAX = 32
};

/* Its nodes and variables belong to the project. */
typedef struct Service {
    const Node *key;       /* its name, where that is first written */
    const Node *node;      /* a map in canonical form; NULL if an override has reset the service */
    const Strv *variables; /* for its env_file and its bare names */
} Service;

/* name is one of project->services. Even on failure, ret_service holds all that could be read, which
 * is enough to tell whether the failure matters. */
int resolve_service(Project *project, const char *name, Service *ret_service, Strv *warnings, Error *error);

/* Docker's name for the volume that reference names, for the caller to free. */
int resolve_volume(Project *project, const Node *reference, char **ret_name, Strv *warnings, Error *error);
