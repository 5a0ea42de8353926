#!/usr/bin/env bats
# Turns on one CPU. How much time each gets is for tests/bench/fairness to say.

load ../lib/box

setup() {
	needs sqlite3
	box_up
	copy_in "$TOP/tests/lib" /srv engine-cgroups
	configure <<-END
		targets:
		  first: {command: [/srv/toys/steady]}
		  greedy: {command: [/srv/toys/steady, -fork=4]}
		  last: {command: [/srv/toys/steady], priority: 1}
		  urgent: {command: [/srv/toys/steady], priority: 10}
		defaults: {memory: 1G}
		budget: {cpus: 1, memory: 8G}
	END
}

teardown() {
	box_down
}

sql() {
	box sqlite3 -readonly -cmd '.timeout 30000' "$STATE/fuzzpipe.db" "$1"
}

turns() {
	sql "SELECT target FROM change JOIN campaign ON campaign.id = campaign_id
		WHERE change.state = 'starting' ORDER BY change.id"
}

# Also notes which engines run, on a line for each look.
all_were_seen_and_one_came_back() {
	# A turn is shorter than the pause between the tries of a long wait.
	box sh -c 'for _ in 1 2 3 4 5 6 7 8 9 10; do /srv/engine-cgroups | xargs; sleep 0.3; done' >>"$BATS_TEST_TMPDIR/looks"
	(($(grep -o 'fuzz@[a-z]*' "$BATS_TEST_TMPDIR/looks" | sort -u | wc -l) == 4 && $(turns | wc -l) > 5))
}

@test "four targets take turns on one CPU, by priority and then arrival, one at a time and each under its quota" {
	box fuzzctl start --all --slice 1s
	# A look can miss a turn, and the lowest priority gets only one in twenty.
	PATIENCE=600 eventually all_were_seen_and_one_came_back
	box fuzzctl stop --all

	same "$(turns | head -n 4 | xargs)" 'urgent first greedy last'
	same "$(grep . "$BATS_TEST_TMPDIR/looks" | sort -u)" "$(printf 'fuzz@%s.service 1000\n' first greedy last urgent)"
	same "$(sql 'SELECT count(*) FROM attempt AS a, attempt AS b
		WHERE a.campaign_id != b.campaign_id AND b.started_at BETWEEN a.started_at AND a.ended_at')" 0
	same "$(sql 'SELECT sum(retry_count), min(enforced) FROM campaign')" '0|1'
	eventually nothing_is_left
}

@test "by yield, targets take turns unasked, keep their history over a hard reset, and a bad one is refused" {
	configure <<-END
		targets:
		  a: {command: [/srv/toys/steady]}
		  b: {command: [/srv/toys/steady]}
		  bad: {command: [/srv/toys/steady, -dict=/dev/null]}
		budget: {cpus: 1, policy: yield}
	END
	box_not systemctl start fuzz@bad
	holds bad '.exit_reason == "start_failed" and .attempt_count == 2'
	box systemctl start fuzz@a fuzz@b
	eventually holds a '.yield != null and .cpu_share > 0'
	eventually holds b '.yield != null and .cpu_share > 0'
	box sync
	"$BOX_TOOL" cut "$BOX"
	"$BOX_TOOL" up "$BOX"

	local before
	before=$(sql 'SELECT max(id) FROM effort')
	eventually holds a ".attempt_count > $(field a .attempt_count)"
	same "$(sql "SELECT count(DISTINCT stamp), max(id) > $before FROM effort")" '1|1'
	holds a '.yield_trend != "new" and .retry_count == 0'
}

@test "a turn that is shorter than an engine's start lasts until the engine runs" {
	put /srv/slow <<<$'#!/bin/sh\nsleep 2 && exec /srv/toys/steady "$@"'
	box chmod +x /srv/slow
	configure <<<'{targets: {a: {command: [/srv/slow]}, b: {command: [/srv/slow]}}, budget: {cpus: 1}}'
	box fuzzctl start --all --slice 0.1s
	eventually holds a '.attempt_count > 2 and .started_at'
	eventually holds b '.attempt_count > 2 and .started_at'
}

# killed_once PID-VARIABLE: the next time that fuzz-limit runs its command, that process is killed.
killed_once() {
	put /usr/local/bin/setpriv <<-END
		#!/bin/sh
		mkdir /run/killed 2>/dev/null && kill -KILL $1
		exec /usr/bin/setpriv "\$@"
	END
	box chmod +x /usr/local/bin/setpriv
	box rm -rf /run/killed
}

# limited_from_the_start TARGET
limited_from_the_start() {
	eventually has_spoken "$1"
	eventually holds "$1" '.state == "running"'
	same "$(box /srv/engine-cgroups)" "fuzz@$1.service 1000"
	holds "$1" '.attempt_count == 1 and .limits_enforced'
}

@test "no engine starts without its quota because the step that sets it was killed" {
	# shellcheck disable=SC2016 # for the other shell
	for victim in first:'$PPID' last:'$$'; do
		killed_once "${victim#*:}"
		box fuzzctl start "${victim%:*}"
		box test -d /run/killed
		limited_from_the_start "${victim%:*}"
		box fuzzctl stop --all
	done
}
