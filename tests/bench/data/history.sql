-- Fills an empty database with :campaigns finished campaigns of 30 targets, each with ten artifacts,
-- three attempts, four changes of state and five samples, and then one live campaign of each target.
PRAGMA synchronous = OFF;
PRAGMA cache_size = -500000;
BEGIN;

INSERT INTO build (id, digest, name, stamp, modules, build_args, revision)
SELECT value, 'sha256:' || lower(hex(sha3(value))), '/srv/fuzzer', value, '', '{}', '' FROM generate_series(1, 100);

INSERT INTO campaign (id, target, instance, runner, supervised, overrides, millicores, memory, priority, retries,
	keep_going, state, exit_reason, started_by, created_at, changed_at, started_at, ended_at, attempt_count,
	crash_count, run_time, executions, coverage_edges, corpus_inputs)
SELECT value, target, target, 'native', 1, '{}', 1000, 2 << 30, 5, 3,
	1, iif(done, 'completed', 'queued'), iif(done, 'duration_reached', NULL), 'root', time, time, time,
	iif(done, time + 60000000, NULL), 3 * done, 10 * done, 60000000, 1000000 + value, 500, 100
FROM (SELECT value, printf('target%02d', value % 30) AS target, value <= :campaigns AS done,
	(unixepoch() - 60 * (:campaigns + 31 - value)) * 1000000 AS time FROM generate_series(1, :campaigns + 30));

INSERT INTO attempt (campaign_id, number, build_id, workers, started_at, ended_at, exit_status, reason)
SELECT id, value, id % 100 + 1, 0, started_at, ended_at, 1, 'finding'
FROM campaign CROSS JOIN generate_series(1, 3) WHERE ended_at;

INSERT INTO change (campaign_id, time, state)
SELECT campaign.id, started_at, value
FROM campaign CROSS JOIN json_each('["queued", "starting", "running", "completed"]') WHERE ended_at;

INSERT INTO sample (campaign_id, number, time, run_time, executions)
SELECT id, value, started_at, value * 1000000, value * 1000 FROM campaign CROSS JOIN generate_series(0, 4) WHERE ended_at;

INSERT INTO crash (target, campaign_id, sha256, kind, size, path, discovered_at)
SELECT target, id, lower(hex(sha3(id * 10 + value))), 'crash', 64,
	printf('campaigns/%d/artifacts/crash-%.40s', id, lower(hex(sha3(id * 10 + value)))), started_at
FROM campaign CROSS JOIN generate_series(0, 9) WHERE ended_at;

INSERT INTO tally (target, name, count, last_at)
SELECT target, 'crash', count(*), max(discovered_at) FROM crash GROUP BY target;
INSERT INTO tally (target, name)
SELECT target, value FROM tally, json_each('["leak", "timeout", "oom", "slow", "restarts", "failed"]');

COMMIT;
