/* campaign-db ingest: no line may pass for a failure of the database, or make its campaign unreadable. */
#include <string.h>

#include "../../bin/campaign-db/verbs.h"
#include "db/round.h"
#include "scratch.h"

#define NEXT_EVENT "\n{\"event\":\"round\",\"target\":\"next\",\"round_id\":1}\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Call call = { .target = "toy" };

__attribute__((constructor)) static void set_up(void) {
    const Settings nothing = settings_empty(), settings = settings_defaults();
    const NewCampaign wanted = { "toy", "toy", "native", true, &nothing, &settings, ABSENT, "me", NULL };
    Error error;

    scratch_make();
    assert(db_open(scratch_path, DB_CREATE, &call.db, &error) == 0);
    assert(campaign_create(call.db, &wanted, &call.campaign_id) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(buffer_done) Buffer lines = { 0 };
    CLEANUP(round_run_list_done) RoundRunList runs = { 0 };

    buffer_append(&lines, data, size);
    buffer_puts(&lines, NEXT_EVENT);
    AUTO_FREE char *path = scratch_write("events", lines.data, lines.size);
    call.arguments = (char *[]){ path, NULL };

    /* Each input meets the same rows, since all that it stores is undone. */
    assert(db_begin(call.db, TRANSACTION_DURABLE) == 0);
    (void) verb_ingest(&call);
    assert(round_run_list(call.db, "next", 1, &runs) == 0 && runs.count == 1);
    assert(campaign_get(call.db, call.campaign_id, &campaign) == 0);
    json_decref(campaign_to_json(&campaign));
    (void) db_end(call.db, -ECANCELED);
    return 0;
}
