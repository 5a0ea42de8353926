/* Tells the journal and the receivers of each trouble that lasts, and of its end. The notices go straight to
 * fuzz-notify, since the database may be what is wrong. */
#pragma once

#include "health/trouble.h"

typedef struct Announcement Announcement;

/* Start it as { 0 }. */
typedef struct Announcer {
    LIST_OF(Announcement) known;
} Announcer;

/* Takes the troubles of one look. Returns whether one has just come or gone, and so is about to be told. */
bool announce(Announcer *announcer, const Config *config, const TroubleList *troubles);
void announcer_done(Announcer *announcer);
