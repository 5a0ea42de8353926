/* Tells the fuzzers of a Compose project from its other services. */
#pragma once

#include "compose/resolve.h"

typedef enum Role {
    ROLE_FUZZER,
    ROLE_SERVER,         /* publishes ports, and nothing about it speaks of fuzzing */
    ROLE_INFRASTRUCTURE, /* known monitoring software, or the stock image of a database or a proxy */
} Role;

Role service_role(const Service *service);
