-- A made-up weekend for the targets t01 to t29: two finished campaigns of each, thirty more of t01, and a
-- current one. Of those, t02 has failed, t03 is slow, t04 silent, t05 stalled, t06 near its memory limit,
-- t07 starved, t08 paused and t09 stopped. From t18 on they are queued.
BEGIN;
CREATE TEMP TABLE run AS
SELECT n, age, printf('t%02d', n) AS target, unixepoch() * 1000000 AS now, 3600000000 AS hour,
	CASE WHEN age > 0 OR n = 9 THEN 'completed' WHEN n = 2 THEN 'failed' WHEN n = 8 THEN 'paused'
	WHEN n = 7 OR n >= 18 THEN 'queued' ELSE 'running' END AS state
FROM (SELECT a.value AS n, b.value AS age FROM generate_series(1, 29) AS a, generate_series(0, 32) AS b)
WHERE age <= 2 OR n = 1;

INSERT INTO campaign (id, target, instance, runner, supervised, overrides, millicores, memory, priority, retries,
	keep_going, state, exit_reason, detail, waiting, reserved, enforced, started_by, created_at, changed_at, started_at,
	ended_at, attempt_count, run_time, cpu_time, memory_used, executions, exec_per_second, coverage_edges, features,
	corpus_inputs, corpus_bytes, peak_rss_bytes, last_status_at, last_find_at)
SELECT 4000 - 100 * age + n, target, target, 'native', 1, '{}', 1000, 2 << 30, 5, 3, 1, state,
	CASE WHEN age > 0 THEN 'duration_reached' WHEN n = 9 THEN 'stopped' WHEN n = 2 THEN 'max_retries_exceeded' END,
	iif(state = 'failed', 'finding: crash-' || lower(hex(zeroblob(20))), NULL), iif(state = 'queued', 'no core is free', NULL),
	state IN ('running', 'paused'), 1, 'olga', now - (60 + 168 * age) * hour, now - iif(n = 7, 13, 1) * hour,
	now - (60 + 168 * age) * hour, iif(state IN ('completed', 'failed'), now - (1 + 168 * age) * hour, NULL),
	1, (20 + n) * hour, (19 + n) * hour, iif(n = 6, 1990, 200 + 9 * n) << 20, 90000000 * n - 1000000 * age,
	iif(n = 3, 41.5, 700 * (n * 7 % 23 + 1)), 900 + n * 7919 % 9000 - 20 * age, 5000 + 700 * n - 50 * age, 300 + 41 * n,
	90000 * n, (210 + 9 * n) << 20, now - iif(n = 4, hour, 5000000), now - iif(n = 5, 9 * hour, n * 97000000)
FROM run;

INSERT INTO tally (target, name) SELECT DISTINCT target, 'restarts' FROM run;

INSERT INTO sample (campaign_id, number, time, run_time, executions, exec_per_second, coverage_edges, features, corpus_inputs)
SELECT id, value, started_at + run_time * value / 40, run_time * value / 40, executions * value / 40,
	exec_per_second * (1 + (40 - value) * (value * id * 31 % 17) / 2000.0),
	round(coverage_edges * (1 - 0.6 * pow(1 - value / (1 + id % 4) * (1 + id % 4) / 40.0, 2 + id % 5))), features,
	round(corpus_inputs * sqrt(value / 40.0))
FROM campaign, generate_series(0, 40);

INSERT INTO build (id, digest, name, stamp, modules, build_args, revision)
SELECT value, 'sha256:' || lower(hex(sha3(value))), '/srv/fuzzer', value, '', '{}', lower(hex(substr(sha3(-value), 1, 20)))
FROM generate_series(1, 2);
INSERT INTO attempt (campaign_id, number, build_id, workers, started_at, ended_at, reason)
SELECT id, 1, iif(id > 4000, 2, 1), 0, started_at, ended_at, exit_reason FROM campaign;

-- The last two of t01 were measured.
UPDATE campaign SET measured_at = changed_at, measured_edges = coverage_edges, total_edges = 20000,
	measured_functions = 2, total_functions = 3, reach_known = 1 WHERE id IN (3901, 4001);
UPDATE campaign SET unseen_counters = 6459 WHERE id = 4001;
INSERT INTO function (id, name, file) VALUES (1, 'parse', 'a.cc'), (2, 'read<marquee>', 'a.cc'), (3, 'skip', 'b.cc');
INSERT INTO reach (campaign_id, function_id) VALUES (3901, 1), (3901, 3), (4001, 1), (4001, 2);

-- Seven new bugs, and one of each other status.
INSERT INTO bug (id, status, url)
SELECT key + 1, value, iif(value = 'reported', 'javascript:alert()', NULL)
FROM json_each('["fixed", "ignored", "reported", "new", "new", "new", "new", "new", "new", "new"]');
INSERT INTO example (id, bug_id, signature, shape, version, pattern, title, kind, weak, report, runs, reproduced, target,
	campaign_id, input, size, minimised, stamp)
SELECT id, id, lower(hex(substr(sha3(id), 1, 8))), '', 1, '',
	'heap-buffer-overflow in ' || replace(hex(zeroblob(id % 4 * id % 7)), '00', 'Reader<Span>::') || 'read_field_' || id,
	'crash', 0, 'ERROR: AddressSanitizer: heap-buffer-overflow ' || hex(zeroblob(100)), 3, 3, printf('t%02d', id), 4000 + id,
	'input', 11, 1, ''
FROM bug;
INSERT INTO hit (example_id, target, count, first_at, last_at, lost_time)
SELECT id, target, id * id, (unixepoch() - 20000 * (11 - id)) * 1000000, (unixepoch() - 600) * 1000000, id * 9000000
FROM example;
COMMIT;
