/* The tables. Times and spans are microseconds, and NULL means not known. The header of each table's
 * file explains its columns. */
#include <inttypes.h>
#include <string.h>

#include "db/query.h"
#include "signature/signature.h"

/* "FUZZ", which tells our file from another program's. */
#define APPLICATION_ID 0x46555a5a

/* Adds the bugs that meet a condition to the table bug_count, or with the sign "-" takes them out. */
#define COUNT_BUGS(sign, condition)                                                                          \
    " INSERT INTO bug_count"                                                                                 \
    "  SELECT hit.target, status, " sign "count(DISTINCT bug.id), " sign "sum(lost_time)"                    \
    "  FROM bug JOIN example ON bug_id = bug.id JOIN hit ON example_id = example.id WHERE " condition        \
    "  GROUP BY hit.target, status" ADD_TO_COUNT
#define ADD_TO_COUNT                                                                                         \
    "  ON CONFLICT DO UPDATE SET count = count + excluded.count, lost_time = lost_time + excluded.lost_time;"
#define BUG_OF_HIT " FROM example JOIN bug ON bug.id = bug_id WHERE example.id = new.example_id"
#define NUMBER_EDIT " UPDATE example SET edit = (SELECT max(edit) + 1 FROM example) WHERE id = new.id;"

/* Step n leads from version n to version n + 1. A released step never changes. */
static const char *const steps[] = {
    "CREATE TABLE campaign ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  target TEXT NOT NULL, instance TEXT NOT NULL, runner TEXT NOT NULL,"
    "  supervised INTEGER NOT NULL, overrides TEXT NOT NULL, command TEXT, until INTEGER,"
    "  millicores INTEGER NOT NULL, memory INTEGER NOT NULL, priority INTEGER NOT NULL,"
    "  retries INTEGER NOT NULL, keep_going INTEGER NOT NULL, duration INTEGER, slice INTEGER,"
    "  state TEXT NOT NULL, exit_reason TEXT, detail TEXT, request TEXT, waiting TEXT,"
    "  claimed INTEGER NOT NULL DEFAULT 0, held INTEGER NOT NULL DEFAULT 0,"
    "  reserved INTEGER NOT NULL DEFAULT 0, enforced INTEGER NOT NULL DEFAULT 0,"
    "  ticket INTEGER NOT NULL DEFAULT 0, share INTEGER NOT NULL DEFAULT 0,"
    "  turns INTEGER NOT NULL DEFAULT 0, turn_time INTEGER NOT NULL DEFAULT 0,"
    "  started_by TEXT NOT NULL, stopped_by TEXT, requested_by TEXT,"
    "  created_at INTEGER NOT NULL, changed_at INTEGER NOT NULL, started_at INTEGER, ended_at INTEGER,"
    "  attempt_count INTEGER NOT NULL DEFAULT 0, retry_count INTEGER NOT NULL DEFAULT 0,"
    "  crash_count INTEGER NOT NULL DEFAULT 0, run_time INTEGER NOT NULL DEFAULT 0,"
    "  cpu_time INTEGER, memory_used INTEGER, peak_memory INTEGER, rss_limit INTEGER,"
    "  executions INTEGER, exec_per_second REAL, coverage_edges INTEGER, features INTEGER,"
    "  corpus_inputs INTEGER, corpus_bytes INTEGER, peak_rss_bytes INTEGER,"
    "  last_status_at INTEGER, last_find_at INTEGER,"
    "  measured_at INTEGER, measured_edges INTEGER, total_edges INTEGER,"
    "  measured_functions INTEGER, total_functions INTEGER, reach_known INTEGER NOT NULL DEFAULT 0,"
    "  mirrored INTEGER NOT NULL DEFAULT 0, pruned INTEGER NOT NULL DEFAULT 0"
    ") STRICT;"
    "CREATE UNIQUE INDEX campaign_live ON campaign (instance) WHERE ended_at IS NULL;"
    "CREATE INDEX campaign_instance ON campaign (instance);"
    "CREATE INDEX campaign_target ON campaign (target);"
    "CREATE INDEX campaign_state ON campaign (state);"
    "CREATE INDEX campaign_unpruned ON campaign (ended_at) WHERE NOT pruned;"

    "CREATE TABLE change ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, campaign_id INTEGER NOT NULL REFERENCES campaign,"
    "  time INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT, actor TEXT"
    ") STRICT;"
    "CREATE INDEX change_campaign ON change (campaign_id);"

    "CREATE TABLE build ("
    "  id INTEGER PRIMARY KEY, digest TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL,"
    "  modules TEXT NOT NULL, build_args TEXT NOT NULL, revision TEXT NOT NULL,"
    "  UNIQUE (stamp, digest, name, modules, build_args, revision)"
    ") STRICT;"

    "CREATE TABLE attempt ("
    "  campaign_id INTEGER NOT NULL REFERENCES campaign, number INTEGER NOT NULL,"
    "  build_id INTEGER NOT NULL REFERENCES build, workers INTEGER,"
    "  started_at INTEGER NOT NULL, ended_at INTEGER,"
    "  exit_status INTEGER, reason TEXT, detail TEXT, logged INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (campaign_id, number)"
    ") STRICT, WITHOUT ROWID;"

    "CREATE TABLE sample ("
    "  campaign_id INTEGER NOT NULL REFERENCES campaign, number INTEGER NOT NULL,"
    "  time INTEGER NOT NULL, run_time INTEGER NOT NULL, executions INTEGER, exec_per_second REAL,"
    "  coverage_edges INTEGER, features INTEGER, corpus_inputs INTEGER,"
    "  PRIMARY KEY (campaign_id, number)"
    ") STRICT, WITHOUT ROWID;"

    "CREATE TABLE measurement ("
    "  campaign_id INTEGER NOT NULL REFERENCES campaign, time INTEGER NOT NULL,"
    "  measured_edges INTEGER, total_edges INTEGER, measured_functions INTEGER, total_functions INTEGER,"
    "  measured_inputs INTEGER, failed_inputs INTEGER, PRIMARY KEY (campaign_id, time)"
    ") STRICT, WITHOUT ROWID;"
    "CREATE TABLE function ("
    "  id INTEGER PRIMARY KEY, name TEXT NOT NULL, file TEXT NOT NULL, UNIQUE (name, file)"
    ") STRICT;"
    "CREATE TABLE reach ("
    "  campaign_id INTEGER NOT NULL REFERENCES campaign, function_id INTEGER NOT NULL REFERENCES function,"
    "  PRIMARY KEY (campaign_id, function_id)"
    ") STRICT, WITHOUT ROWID;"
    "CREATE INDEX reach_function ON reach (function_id);"

    "CREATE TABLE round ("
    "  target TEXT NOT NULL, project TEXT NOT NULL, round_id INTEGER NOT NULL,"
    "  ref TEXT, revision TEXT, engine TEXT, started_at INTEGER NOT NULL, run_time INTEGER,"
    "  executions INTEGER, coverage_edges INTEGER, total_edges INTEGER, corpus_inputs INTEGER,"
    "  new_inputs INTEGER, crashes INTEGER, timeouts INTEGER, PRIMARY KEY (target, project, round_id)"
    ") STRICT, WITHOUT ROWID;"

    "CREATE TABLE crash ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, target TEXT NOT NULL, campaign_id INTEGER REFERENCES campaign,"
    "  sha256 TEXT NOT NULL, kind TEXT NOT NULL, size INTEGER, path TEXT NOT NULL,"
    "  discovered_at INTEGER NOT NULL,"
    "  lane_id INTEGER REFERENCES lane, tries INTEGER NOT NULL DEFAULT 0, not_before INTEGER,"
    "  verdict TEXT, problem TEXT, example_id INTEGER REFERENCES example, report TEXT,"
    "  surplus INTEGER NOT NULL DEFAULT 0, kept INTEGER NOT NULL DEFAULT 1"
    ") STRICT;"
    "CREATE UNIQUE INDEX crash_content ON crash (sha256, ifnull(campaign_id, target));"
    "CREATE INDEX crash_campaign ON crash (campaign_id);"
    "CREATE INDEX crash_target ON crash (target);"
    "CREATE INDEX crash_path ON crash (path);"
    "CREATE INDEX crash_pending ON crash (lane_id) WHERE lane_id IS NOT NULL;"
    "CREATE INDEX crash_kept ON crash (example_id) WHERE kept AND example_id IS NOT NULL;"
    "CREATE INDEX crash_unreproduced ON crash (id) WHERE verdict = 'not_reproduced';"
    "CREATE INDEX crash_surplus ON crash (id) WHERE kept AND surplus;"

    "CREATE TABLE lane ("
    "  id INTEGER PRIMARY KEY, target TEXT NOT NULL, kind TEXT NOT NULL, hint INTEGER NOT NULL,"
    "  spent INTEGER NOT NULL DEFAULT 0, UNIQUE (target, kind, hint)"
    ") STRICT;"

    "CREATE TABLE bug ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, status TEXT NOT NULL, url TEXT, merged_into INTEGER REFERENCES bug,"
    "  revision TEXT, last_good_revision TEXT, first_bad_revision TEXT"
    ") STRICT;"

    "CREATE TABLE example ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, bug_id INTEGER NOT NULL REFERENCES bug,"
    "  signature TEXT NOT NULL, shape TEXT NOT NULL, version INTEGER NOT NULL, pattern TEXT NOT NULL,"
    "  title TEXT NOT NULL, kind TEXT NOT NULL, weak INTEGER NOT NULL, file TEXT, line INTEGER,"
    "  results TEXT, report TEXT NOT NULL, runs INTEGER, reproduced INTEGER,"
    "  target TEXT NOT NULL, campaign_id INTEGER REFERENCES campaign, build_id INTEGER REFERENCES build,"
    "  input TEXT NOT NULL, size INTEGER NOT NULL, minimised INTEGER NOT NULL DEFAULT 0,"
    "  stamp TEXT NOT NULL, passes INTEGER NOT NULL DEFAULT 0"
    ") STRICT;"
    "CREATE INDEX example_signature ON example (signature);"
    "CREATE INDEX example_bug ON example (bug_id);"

    "CREATE TABLE hit ("
    "  example_id INTEGER NOT NULL REFERENCES example, target TEXT NOT NULL, count INTEGER NOT NULL,"
    "  first_at INTEGER NOT NULL, last_at INTEGER NOT NULL, lost_time INTEGER NOT NULL,"
    "  PRIMARY KEY (example_id, target)"
    ") STRICT, WITHOUT ROWID;"

    "CREATE TABLE notice (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, event TEXT NOT NULL) STRICT;"
    "CREATE TABLE delivery ("
    "  receiver TEXT PRIMARY KEY, notice_id INTEGER NOT NULL, delivered INTEGER NOT NULL"
    ") STRICT, WITHOUT ROWID;"

    "CREATE TABLE alert ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, received_at INTEGER NOT NULL, status TEXT, name TEXT,"
    "  target TEXT, starts_at INTEGER, ends_at INTEGER, alert TEXT NOT NULL"
    ") STRICT;"

    "CREATE TABLE failure ("
    "  id INTEGER PRIMARY KEY, campaign_id INTEGER NOT NULL REFERENCES campaign, attempt INTEGER,"
    "  time INTEGER NOT NULL, kind TEXT NOT NULL, summary TEXT, artifact TEXT, report TEXT"
    ") STRICT;"
    "CREATE INDEX failure_campaign ON failure (campaign_id);"

    "CREATE TABLE tally ("
    "  target TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL DEFAULT 0, last_at INTEGER,"
    "  PRIMARY KEY (target, name)"
    ") STRICT, WITHOUT ROWID;",

    "ALTER TABLE campaign ADD COLUMN unsaved_reports INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE campaign ADD COLUMN loaded_modules TEXT;"
    "ALTER TABLE campaign ADD COLUMN module_shares TEXT;"
    "ALTER TABLE campaign ADD COLUMN module_problem TEXT;"
    "ALTER TABLE campaign ADD COLUMN surveyed_at INTEGER;"
    "ALTER TABLE campaign ADD COLUMN survey_stamp TEXT;"
    "ALTER TABLE campaign ADD COLUMN survey_run_time INTEGER;"

    "ALTER TABLE attempt ADD COLUMN variant TEXT;"
    "ALTER TABLE attempt ADD COLUMN disk_was_full INTEGER NOT NULL DEFAULT 0;"
    /* Format 1 has this fact only in the words of the detail. */
    "UPDATE attempt SET disk_was_full = 1 WHERE detail GLOB 'the disk was full*';"

    "ALTER TABLE crash ADD COLUMN sorted INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE crash ADD COLUMN unreplayed INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE crash ADD COLUMN likeness TEXT;"
    "ALTER TABLE crash ADD COLUMN unverified INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE crash ADD COLUMN variant TEXT;"
    "CREATE INDEX crash_unverified ON crash (example_id) WHERE unverified;"
    "CREATE INDEX crash_unsorted ON crash (id) WHERE lane_id IS NOT NULL AND NOT sorted;"

    "ALTER TABLE lane ADD COLUMN replays INTEGER NOT NULL DEFAULT 0;"
    "UPDATE lane SET replays = spent > 0;"
    "ALTER TABLE lane DROP COLUMN spent;"
    "ALTER TABLE lane ADD COLUMN next_at INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE lane ADD COLUMN signature TEXT;"
    "ALTER TABLE lane ADD COLUMN shape TEXT;"
    "ALTER TABLE lane ADD COLUMN build_id INTEGER;"
    "ALTER TABLE lane ADD COLUMN example_id INTEGER;"
    "ALTER TABLE lane ADD COLUMN stamp TEXT;"
    "ALTER TABLE lane ADD COLUMN agreements INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE lane ADD COLUMN mixed INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE lane ADD COLUMN hits INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE lane ADD COLUMN cost INTEGER NOT NULL DEFAULT 0;"

    "ALTER TABLE example ADD COLUMN waived INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE example ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE example ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE example ADD COLUMN unsifted INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE example ADD COLUMN former_signature TEXT;"
    "ALTER TABLE example ADD COLUMN suspects TEXT;"
    "ALTER TABLE example ADD COLUMN answers TEXT;"
    "ALTER TABLE example ADD COLUMN silent_modules TEXT;"
    "ALTER TABLE example ADD COLUMN variant TEXT;"
    "ALTER TABLE example ADD COLUMN witness INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE example ADD COLUMN unaffected TEXT;"
    "ALTER TABLE example ADD COLUMN compared TEXT;"
    "ALTER TABLE example ADD COLUMN severity TEXT NOT NULL DEFAULT 'medium';"
    "UPDATE example SET severity = severity_of_report(report) WHERE kind = 'crash';"
    "UPDATE example SET severity = 'low' WHERE kind != 'crash';"

    "ALTER TABLE bug ADD COLUMN split_from INTEGER;"
    "ALTER TABLE bug ADD COLUMN regressed_at INTEGER;"
    "ALTER TABLE bug ADD COLUMN regression_revision TEXT;"
    "ALTER TABLE bug ADD COLUMN regression_last_good_revision TEXT;"
    "ALTER TABLE bug ADD COLUMN regression_first_bad_revision TEXT;"
    "ALTER TABLE bug ADD COLUMN first_bad_subject TEXT;"
    "ALTER TABLE bug ADD COLUMN first_bad_exact INTEGER;"
    "ALTER TABLE bug ADD COLUMN first_bad_note TEXT;"
    "ALTER TABLE bug ADD COLUMN first_bad_submodule TEXT;"
    "ALTER TABLE bug ADD COLUMN regression_first_bad_subject TEXT;"
    "ALTER TABLE bug ADD COLUMN regression_first_bad_exact INTEGER;"
    "ALTER TABLE bug ADD COLUMN regression_first_bad_note TEXT;"
    "ALTER TABLE bug ADD COLUMN regression_first_bad_submodule TEXT;"
    "ALTER TABLE bug ADD COLUMN last_bad_revision TEXT;"
    "ALTER TABLE bug ADD COLUMN fixed_revision TEXT;"
    "ALTER TABLE bug ADD COLUMN fixed_subject TEXT;"
    "ALTER TABLE bug ADD COLUMN fixed_exact INTEGER;"
    "ALTER TABLE bug ADD COLUMN fixed_note TEXT;"
    "ALTER TABLE bug ADD COLUMN fixed_submodule TEXT;"
    "ALTER TABLE bug ADD COLUMN command TEXT;"

    "CREATE TABLE issue ("
    "  bug_id INTEGER NOT NULL REFERENCES bug, tracker TEXT NOT NULL, marker TEXT NOT NULL,"
    "  created_at INTEGER NOT NULL, filed_at INTEGER, sent_at INTEGER, number INTEGER, url TEXT,"
    "  told TEXT NOT NULL DEFAULT '[]', closed INTEGER NOT NULL DEFAULT 0, problem TEXT,"
    "  due_at INTEGER, changes INTEGER NOT NULL DEFAULT 0, limited_until INTEGER,"
    "  PRIMARY KEY (bug_id, tracker)"
    ") STRICT, WITHOUT ROWID;"
    "CREATE INDEX issue_due ON issue (tracker, due_at) WHERE due_at IS NOT NULL;"

    "ALTER TABLE campaign ADD COLUMN unseen_counters INTEGER;"
    "ALTER TABLE measurement ADD COLUMN unseen_counters INTEGER;"

    "ALTER TABLE campaign ADD COLUMN trend TEXT;"
    "ALTER TABLE campaign ADD COLUMN yield REAL;"
    "ALTER TABLE campaign ADD COLUMN build_age INTEGER;"
    "ALTER TABLE campaign ADD COLUMN dying_on INTEGER;"
    "ALTER TABLE campaign ADD COLUMN variant_problem TEXT;"
    "ALTER TABLE campaign ADD COLUMN portion REAL;"
    "ALTER TABLE campaign ADD COLUMN weight REAL;"
    "ALTER TABLE campaign ADD COLUMN admitted_share INTEGER NOT NULL DEFAULT 0;"
    "UPDATE campaign SET admitted_share = share;"
    "ALTER TABLE attempt ADD COLUMN levers TEXT NOT NULL DEFAULT '[]';"
    "ALTER TABLE campaign ADD COLUMN coverage_variant TEXT;"
    "ALTER TABLE sample ADD COLUMN variant TEXT;"

    "ALTER TABLE delivery ADD COLUMN problem TEXT;"
    "ALTER TABLE delivery ADD COLUMN problem_since INTEGER;"
    "CREATE TABLE refusal ("
    "  receiver TEXT NOT NULL, notice_id INTEGER NOT NULL, since INTEGER NOT NULL,"
    "  count INTEGER NOT NULL DEFAULT 0, problem TEXT, PRIMARY KEY (receiver, notice_id)"
    ") STRICT, WITHOUT ROWID;"

    "CREATE TABLE effort ("
    "  id INTEGER PRIMARY KEY, target TEXT NOT NULL, campaign_id INTEGER NOT NULL REFERENCES campaign,"
    "  started_at INTEGER NOT NULL, stamp TEXT NOT NULL, variant TEXT NOT NULL, levers INTEGER NOT NULL,"
    "  tried INTEGER NOT NULL, kept INTEGER,"
    "  forked INTEGER, age INTEGER, cpu_time INTEGER, run_time INTEGER, planned INTEGER, reload_time INTEGER,"
    "  edges INTEGER, new_edges INTEGER, late_edges INTEGER, new_bugs INTEGER NOT NULL DEFAULT 0,"
    "  failures INTEGER, problem TEXT"
    ") STRICT;"
    "CREATE INDEX effort_target ON effort (target);"

    "CREATE TABLE credit ("
    "  target TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, attempts INTEGER NOT NULL,"
    "  cpu_time INTEGER NOT NULL, new_edges INTEGER, new_bugs INTEGER NOT NULL,"
    "  PRIMARY KEY (target, kind, name)"
    ") STRICT, WITHOUT ROWID;"

    "CREATE INDEX attempt_kind ON attempt (campaign_id, " ATTEMPT_KIND ");"
    "CREATE INDEX round_started ON round (target, started_at, round_id, project);"
    "CREATE INDEX example_target ON example (target, kind, passes);"
    "CREATE INDEX example_input ON example (input);"

    /* clang-format off */
    "ALTER TABLE example ADD COLUMN edit INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX example_edit ON example (edit);"
    "CREATE TRIGGER example_added AFTER INSERT ON example BEGIN" NUMBER_EDIT " END;"
    "CREATE TRIGGER example_edited AFTER UPDATE ON example WHEN new.edit = old.edit BEGIN" NUMBER_EDIT " END;"

    "CREATE TABLE bug_count ("
    "  target TEXT NOT NULL, status TEXT NOT NULL, count INTEGER NOT NULL, lost_time INTEGER NOT NULL,"
    "  PRIMARY KEY (target, status)"
    ") STRICT, WITHOUT ROWID;"
    COUNT_BUGS("+", "true")
    "CREATE TRIGGER status_changing BEFORE UPDATE OF status ON bug BEGIN"
    COUNT_BUGS("-", "bug.id = new.id") " END;"
    "CREATE TRIGGER status_changed AFTER UPDATE OF status ON bug BEGIN"
    COUNT_BUGS("+", "bug.id = new.id") " END;"
    "CREATE TRIGGER example_moving BEFORE UPDATE OF bug_id ON example BEGIN"
    COUNT_BUGS("-", "bug.id IN (old.bug_id, new.bug_id)") " END;"
    "CREATE TRIGGER example_moved AFTER UPDATE OF bug_id ON example BEGIN"
    COUNT_BUGS("+", "bug.id IN (old.bug_id, new.bug_id)") " END;"
    "CREATE TRIGGER hit_added AFTER INSERT ON hit BEGIN"
    " INSERT INTO bug_count SELECT new.target, status,"
    "  (SELECT count(*) = 1 FROM example AS e JOIN hit ON example_id = e.id"
    "   WHERE e.bug_id = bug.id AND hit.target = new.target), new.lost_time" BUG_OF_HIT ADD_TO_COUNT " END;"
    "CREATE TRIGGER hit_changed AFTER UPDATE OF lost_time ON hit WHEN new.lost_time != old.lost_time BEGIN"
    " UPDATE bug_count SET lost_time = lost_time + new.lost_time - old.lost_time"
    "  WHERE target = new.target AND status = (SELECT status" BUG_OF_HIT "); END;",
    /* clang-format on */

    "ALTER TABLE campaign ADD COLUMN edges_caveat TEXT;"
    "ALTER TABLE sample ADD COLUMN edges_caveat TEXT;"
    /* Until now, what libFuzzer's fork mode calls coverage was stored as edges. Only libFuzzer has features.
     * Where a script chose the mode, the sign of fork mode is that it never gives the size of the corpus. */
    "CREATE TEMP TABLE forked AS SELECT campaign_id, attempt.started_at, attempt.ended_at"
    " FROM attempt JOIN campaign ON id = campaign_id"
    " WHERE features IS NOT NULL AND ifnull(workers > 0, corpus_bytes IS NULL);"
    "CREATE INDEX temp.forked_campaign ON forked (campaign_id, started_at);"
    /* Pruning keeps the first attempt in each mode. Any that it has removed after that may have forked. */
    "INSERT INTO forked SELECT campaign_id, ended_at, next_started_at FROM ("
    "  SELECT campaign_id, number, ifnull(ended_at, started_at) AS ended_at,"
    "  lead(number) OVER turns AS next_number, lead(started_at) OVER turns AS next_started_at"
    "  FROM attempt WINDOW turns AS (PARTITION BY campaign_id ORDER BY number)) AS kept"
    " WHERE next_number > number + 1"
    " AND ended_at >= (SELECT min(started_at) FROM forked WHERE campaign_id = kept.campaign_id);"
    /* A sample's time is rounded down to a second. The count stays on until a later attempt has its own. */
    "UPDATE sample SET edges_caveat = 'may_be_inflated' WHERE (+campaign_id, coverage_edges) IN ("
    "  SELECT campaign_id, coverage_edges FROM sample AS taken WHERE ("
    "   SELECT time <= ifnull(ended_at, time) FROM forked"
    "   WHERE campaign_id = taken.campaign_id AND started_at < time + 1000000 ORDER BY started_at DESC LIMIT 1))"
    " AND time + 1000000 > (SELECT min(started_at) FROM forked WHERE campaign_id = sample.campaign_id);"
    "UPDATE campaign SET edges_caveat = 'may_be_inflated'"
    " WHERE coverage_edges IS NOT NULL AND id IN (SELECT campaign_id FROM forked) AND ifnull("
    "  (SELECT edges_caveat IS NOT NULL FROM sample WHERE campaign_id = id ORDER BY number DESC LIMIT 1), 1);"
    "DROP TABLE forked;",
};

#define VERSION ((int64_t) ARRAY_SIZE(steps))

/* Returns the file's version, if it is ours and no newer than we are. */
static int version_read(Db *db) {
    int64_t version;
    const int r = db_integer(db, &version,
                             "SELECT user_version FROM pragma_user_version, pragma_application_id"
                             " WHERE application_id = ?1 OR NOT EXISTS (SELECT 1 FROM sqlite_schema)",
                             INT(APPLICATION_ID));
    if (r < 0)
        return r;
    if (version < 0)
        return error_set(&db->error, -EBADMSG,
                         "%s is another program's database; move it away, or set state:", db->path);
    if (version > VERSION)
        return error_set(&db->error, -EPROTO,
                         "%s has format %" PRId64 ", and this fuzzpipe knows only up to %" PRId64
                         "; install a newer one",
                         db->path, version, VERSION);
    return (int) version;
}

/* The busy timeout does not apply here, since SQLite already holds a read lock when it asks for the write
 * lock. So we retry ourselves. */
static int enter_wal_mode(Db *db) {
    int r = -EBUSY;
    for (int tries = 0; tries < 1000 && (r = db_execute(db, "PRAGMA journal_mode = WAL")) == -EBUSY; tries++)
        (void) sqlite3_sleep(10);
    return r;
}

static void severity_of_report(sqlite3_context *context, int count, sqlite3_value **values) {
    const char *report = (const char *) sqlite3_value_text(values[0]) ?: "";
    CLEANUP(signature_done) Signature signature = signature_of(report, strlen(report), NULL);

    (void) count;
    sqlite3_result_text(context, severity_names[signature.severity], -1, SQLITE_STATIC);
}

static int migrate(Db *db) {
    AUTO_FREE char *stamp =
        xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, VERSION);

    (void) sqlite3_create_function(db->handle, "severity_of_report", 1, SQLITE_UTF8, NULL, severity_of_report,
                                   NULL, NULL);
    int r = db_begin(db, TRANSACTION_DURABLE);
    /* Again, now that nobody else can be migrating. */
    const int version = r < 0 ? r : version_read(db);
    r = MIN(version, 0);
    for (int64_t step = version; r == 0 && step < VERSION; step++)
        r = db_execute(db, steps[step]);
    return db_end(db, r < 0 ? r : db_execute(db, stamp));
}

int schema_prepare(Db *db, DbAccess access) {
    const int version = version_read(db);
    if (version < 0)
        return version;
    if (version == 0 && access == DB_READ)
        return -ENODATA;
    if (version < VERSION && access == DB_READ)
        return -ESTALE;

    /* Several processes for each campaign hold a connection, so their caches are small. */
    int r = db_execute(
        db, "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF; PRAGMA cache_size = -128;"
            "PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY; PRAGMA synchronous = FULL");
    if (r == 0 && access != DB_READ)
        r = enter_wal_mode(db);
    return r == 0 && version < VERSION ? migrate(db) : r;
}
