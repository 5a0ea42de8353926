# shellcheck shell=bash
# What must hold after a chaos run. Each check reads the evidence in the current folder, and prints a
# line for each violation:
#
#     db          a copy of the database
#     artifacts   sha256sum's line for each file in a campaign's artifact directory
#     samples     what tests/data/chaos/sample printed
#     containers  the campaign of each container, while campaigns were still live
#     holders     the campaigns that had a reservation at that moment

# shellcheck disable=SC2034 # for the test file
CHECKS=(integrity artifacts counts hits states moves attempts totals retries reservations quotas containers)
BUDGET_MILLICORES=1700

ask() {
	sqlite3 db "$1" 2>&1
}

check_integrity() {
	ask 'PRAGMA integrity_check; PRAGMA foreign_key_check' | sed '/^ok$/d'
}

# A crash counts once for each campaign and content. The database may know more than the disk: a file
# that was cut short is written over when the engine finds its input again.
check_artifacts() {
	local hash path
	while read -r hash path; do
		path=${path#campaigns/}
		echo "SELECT '$path has ' || count(*) || ' rows' FROM crash
			WHERE sha256 = '$hash' AND campaign_id = ${path%%/*} HAVING count(*) != 1;"
	done <artifacts | sqlite3 db 2>&1
	ask 'SELECT path FROM crash WHERE NOT surplus' | grep -vxFf <(cut -c 67- artifacts) | sed 's/$/ is not on disk/'
}

# A slow input that later fails stays in the tally of slow ones. On a full disk, all inputs are the empty one.
check_counts() {
	ask "SELECT 'campaign', id, 'counts', crash_count FROM campaign
		WHERE crash_count != (SELECT count(*) FROM crash WHERE campaign_id = campaign.id);
		SELECT 'tally', * FROM tally WHERE name NOT IN ('restarts', 'failed', 'bugs')
		AND sign(count - (SELECT count(*) FROM crash WHERE crash.target = tally.target AND kind = name))
			NOT IN (0, name = 'slow')"
}

# A replay that was killed has made no bug, and no hit has been lost or doubled.
check_hits() {
	ask "SELECT 'example', id, title FROM example WHERE report LIKE '%fuzz-triage: the run ended%'
		OR (SELECT sum(count) FROM hit WHERE example_id = example.id) != (SELECT count(*) FROM crash WHERE example_id = example.id)"
}

# By now each has been stopped, and only an errand may have ended before.
check_states() {
	ask "SELECT id, target, state, exit_reason, stopped_by, detail FROM campaign WHERE NOT (
		state = 'completed' AND ended_at NOT NULL AND NOT reserved
		AND state = (SELECT state FROM change WHERE campaign_id = campaign.id ORDER BY id DESC LIMIT 1)
		AND (exit_reason = 'stopped' AND stopped_by IS 'root' OR target = 'errand' AND exit_reason = 'duration_reached'))"
}

check_moves() {
	ask "WITH legal(state, next) AS (VALUES
			('', 'queued'),
			('queued', 'starting paused completed failed'),
			('starting', 'running crashed restarting queued paused completed failed'),
			('running', 'crashed restarting queued paused completed failed'),
			('paused', 'restarting queued completed failed'),
			('crashed', 'restarting queued paused completed failed'),
			('restarting', 'starting queued paused completed failed')),
		move AS (SELECT *, lag(state, 1, '') OVER (PARTITION BY campaign_id ORDER BY id) AS before FROM change)
		SELECT 'campaign', campaign_id, before, move.state FROM move LEFT JOIN legal ON legal.state = before
		WHERE NOT ifnull(instr(' ' || next || ' ', ' ' || move.state || ' '), 0)"
}

check_attempts() {
	ask "SELECT 'attempt', campaign_id, number, 'never ended' FROM attempt WHERE ended_at IS NULL;
		SELECT 'campaign', id, 'counts', attempt_count FROM campaign
		WHERE attempt_count != (SELECT count(*) FROM attempt WHERE campaign_id = campaign.id)"
}

check_totals() {
	awk '$1 == "total" && $4 == "." && NF == 4 {
		if ($2 in last && $3 + 0 < last[$2]) print $2, "fell from", last[$2], "to", $3
		last[$2] = $3 + 0
	}' samples
}

# With keep-going a finding spends none, and nothing else goes wrong with these targets by itself.
check_retries() {
	ask "SELECT target, retry_count, (SELECT group_concat(number || ' ' || reason || ': ' || detail, '; ') FROM attempt
		WHERE campaign_id = campaign.id AND reason IN ('error', 'early_exit', 'oom_killed'))
		FROM campaign WHERE retry_count > 0"
}

# Replays every change of state. A reservation lasts from starting until the queue or the end.
check_reservations() {
	ask "WITH edge AS (SELECT change.id, campaign_id, millicores, change.state = 'starting' AS holds
			FROM change JOIN campaign ON campaign.id = campaign_id
			WHERE change.state IN ('starting', 'queued', 'completed', 'failed')),
		step AS (SELECT id, millicores * (holds - lag(holds, 1, 0) OVER (PARTITION BY campaign_id ORDER BY id)) AS delta
			FROM edge),
		level AS (SELECT id, sum(delta) OVER (ORDER BY id) AS reserved FROM step)
		SELECT 'change', id, 'reserves', reserved FROM level WHERE reserved > $BUDGET_MILLICORES"
}

# The same from the kernel's side: the quotas of the engines that really ran.
check_quotas() {
	awk -v budget=$BUDGET_MILLICORES '$1 == "engines" && $NF == "." && $2 > budget' samples | uniq
}

check_containers() {
	grep -vxFf holders containers | sed 's/^/a container is left of campaign /'
	sort containers | uniq -d | sed 's/^/there are several containers of campaign /'
}

# spoil CHECK: changes the evidence so that the check has something to find.
spoil() {
	case $1 in
	integrity) ask "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '(path)', '(kind)')" ;;
	artifacts) ask "DELETE FROM crash WHERE sha256 = '$(head -c 64 artifacts)'" ;;
	counts) ask 'UPDATE campaign SET crash_count = crash_count + 1 WHERE id = 1' ;;
	hits) ask 'UPDATE hit SET count = count + 1' ;;
	states) ask "UPDATE campaign SET stopped_by = 'systemd' WHERE id = 1" ;;
	moves) ask "DELETE FROM change WHERE id = (SELECT min(id) FROM change WHERE state = 'starting')" ;;
	attempts) ask 'UPDATE attempt SET ended_at = NULL WHERE number = 1' ;;
	totals) printf '\n%s\n' "$(grep -m 1 '^total 1:run_time ' samples)" >>samples ;;
	retries) ask 'UPDATE campaign SET retry_count = 1 WHERE id = 1' ;;
	reservations) ask "UPDATE campaign SET millicores = millicores + 1 WHERE target = 'steady'" ;;
	quotas) sed -i '/^engines .*fuzz@steady/s/^engines /&9/' samples ;;
	containers) echo 999 >>containers ;;
	esac
}
