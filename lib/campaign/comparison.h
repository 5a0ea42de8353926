/* Two campaigns side by side. */
#pragma once

#include "campaign/summary.h"

/* The object that campaign-db(1) describes for compare. Differences are b's figures less a's. */
int comparison_make(Db *db, const Summary *a, const Summary *b, json_t **ret_answer);
