-- After history.sql: adds :bugs bugs, each with one example that needs no more work once it has its target's
-- stamp, and files all artifacts under them. Every campaign has then ended, and has been pruned.
PRAGMA synchronous = OFF;
PRAGMA cache_size = -500000;
BEGIN;

UPDATE campaign SET pruned = 1, ended_at = changed_at, state = 'completed', exit_reason = 'duration_reached';

INSERT INTO bug (id, status)
SELECT value, CASE value % 10 WHEN 0 THEN 'fixed' WHEN 1 THEN 'reported' ELSE 'new' END FROM generate_series(1, :bugs);

INSERT INTO example (id, bug_id, signature, shape, version, pattern, title, kind, weak, report, runs, reproduced, target,
	campaign_id, input, size, minimised, stamp, passes)
SELECT bug.id, bug.id, lower(hex(substr(sha3(bug.id), 1, 8))), '', :version, '', 'heap-buffer-overflow in read_field_' || bug.id,
	'crash', 0, 'ERROR: AddressSanitizer: heap-buffer-overflow ' || hex(zeroblob(1500)), 5, 5, target,
	campaign.id, printf('bugs/%d', bug.id), 11, 1, '', status = 'fixed'
FROM bug JOIN campaign ON campaign.id = bug.id;

INSERT INTO lane (target, kind, hint, signature, shape, replays, example_id, next_at)
SELECT target, kind, 1000 + id, signature, '', 3, id, unixepoch() * 1000000 FROM example;

UPDATE crash SET verdict = 'reproducible', example_id = (campaign_id - 1) % :bugs + 1, kept = campaign_id <= :bugs;

INSERT INTO hit (example_id, target, count, first_at, last_at, lost_time)
SELECT example_id, target, count(*), min(discovered_at), max(discovered_at), count(*) * 1000000 FROM crash GROUP BY 1, 2;

COMMIT;
