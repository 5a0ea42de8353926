/* The examples that are worth a look. Nearly all need nothing, and go on needing nothing until they are
 * edited, their target is rebuilt or the configuration changes. So a pass over an agenda costs nothing for
 * them. */
#pragma once

#include "triaged.h"

/* { 0 } has every example. */
typedef struct Agenda {
    bool has_begun;
    int64_t last_edit;    /* of an example, when the agenda was last taken */
    int64_t last_rebuild; /* the same for Triage's rebuilds */
    Strv ids;             /* from agenda_add() */
} Agenda;

/* Lists the examples, by id and without their reports, and empties the agenda. */
int agenda_take(Agenda *agenda, Triage *triage, ExampleList *examples);

/* For one that needs another look even if nothing changes. */
void agenda_add(Agenda *agenda, int64_t example_id);

/* Frees it, after which it has every example again. */
void agenda_reset(Agenda *agenda);
