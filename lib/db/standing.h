/* The scheduler's columns of the table campaign. This file reads and stores them; policy/standing.h
 * explains them and decides their values. */
#pragma once

#include "db/campaign.h"
#include "policy/standing.h"

typedef LIST_OF(Standing) StandingList;

void standing_list_done(StandingList *list);
Standing campaign_standing(const Campaign *campaign);

/* For change.c, within a transaction. standing_store() writes only the fields that the policy changes. */
int standing_get(Db *db, int64_t id, Standing *ret_standing);
int standing_list_live(Db *db, StandingList *list);
int standing_store(Db *db, const Standing *standing);

/* What a launcher has measured since it last reported. All but memory_used are added to the totals. */
typedef struct CampaignUsage {
    int64_t run_time;
    int64_t turn_time;
    int64_t cpu_time;    /* may be ABSENT */
    int64_t memory_used; /* may be ABSENT */
    int64_t unsaved_reports;
} CampaignUsage;

/* Stores the usage, and charges it to the campaign's turn. */
int campaign_account(Db *db, int64_t id, const CampaignUsage *usage);

/* Makes a campaign take turns, unless it was started with a slice of its own, such as 0. */
int campaign_give_slice(Db *db, int64_t id, int64_t slice);
