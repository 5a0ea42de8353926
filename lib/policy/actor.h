/* The actors, in a campaign's history, that are no user's name. They are stored and published. */
#pragma once

/* Any client of fuzz-api. All have the same token, so we cannot tell who it was. */
#define ACTOR_API "api"

/* The CI hook; its trigger and its commit follow. */
#define ACTOR_HOOK "ci-hook"

/* The hook with the trigger that the dashboard's "Start all" gives. */
#define ACTOR_START_ALL ACTOR_HOOK " from the dashboard"
