/* One cause, such as a missing .env, may keep many targets from running. A person is told of it once. */
#pragma once

#include "target/target.h"

bool targets_share_problem(const Target *a, const Target *b);

/* Whether another target of the list has this one's problem. */
bool problem_is_shared(const TargetList *list, const Target *target);

/* "NAME" or "N targets": those of the list that have this one's problem. NULL unless it is the first of
 * them. The caller frees it. */
char *problem_subject(const TargetList *list, const Target *target);

/* Adds a sentence for each problem of a variant other than the main one, which names the variant and its
 * target or the number of its targets. */
void problem_list_variants(const TargetList *list, Strv *sentences);
