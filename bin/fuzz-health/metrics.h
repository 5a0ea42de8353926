/* Our part of fuzzpipe-metrics(7). */
#pragma once

#include "health/trouble.h"
#include "manager/manager.h"

/* manager may be NULL. */
void metrics_publish(const Config *config, Manager *manager, const TroubleList *troubles);
void metrics_remove(const Config *config);
