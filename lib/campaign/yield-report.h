/* What the policy yield makes of a campaign's target, and what each variant and lever has done for it. */
#pragma once

#include "base/quantity.h"
#include "db/campaign.h"
#include "db/effort.h"

typedef struct YieldReport {
    char *reason;       /* in a few words, such as "on a plateau"; NULL under the policy equal */
    CreditList credits; /* over all the target's campaigns */
} YieldReport;

int yield_report_load(Db *db, const Campaign *campaign, YieldReport *report);
void yield_report_done(YieldReport *report);

/* Adds yield_reason, variants and levers to a campaign's object. */
void yield_report_put(const YieldReport *report, json_t *object);

/* Prints the credits as a table, after an empty line and a title. Prints nothing if there are none. */
void credits_print(const CreditList *credits);

/* A campaign's portion as "12%", and a yield for each CPU-hour as "340/h". "-" if it is not known. */
ShortText format_portion(double portion);
ShortText format_yield(double per_second);
