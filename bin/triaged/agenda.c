#include "agenda.h"

#include <inttypes.h>

int agenda_take(Agenda *agenda, Triage *triage, ExampleList *examples) {
    CLEANUP(strv_done) Strv rebuilt = builds_list_rebuilt(triage, agenda->last_rebuild);
    Db *db = triage->daemon.db;
    int64_t last_edit = 0;

    /* This comes first, so that an edit between the two queries is seen twice rather than never. */
    int r = example_last_edit(db, &last_edit);
    if (r < 0)
        return r;
    /* The number falls only if an older database has taken this one's place. */
    if (!agenda->has_begun || last_edit < agenda->last_edit)
        r = example_list_brief(db, examples);
    else if (last_edit > agenda->last_edit || rebuilt.count > 0 || agenda->ids.count > 0)
        r = example_list_chosen(db, &(ExampleChoice){ &agenda->ids, &rebuilt, agenda->last_edit }, examples);
    if (r < 0)
        return r;
    agenda_reset(agenda);
    *agenda = (Agenda){ .has_begun = true, .last_edit = last_edit, .last_rebuild = triage->rebuilds };
    return 0;
}

void agenda_add(Agenda *agenda, int64_t example_id) {
    strv_addf(&agenda->ids, "%" PRId64, example_id);
}

void agenda_reset(Agenda *agenda) {
    strv_done(&agenda->ids);
    *agenda = (Agenda){ 0 };
}
