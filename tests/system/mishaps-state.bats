#!/usr/bin/env bats
# Mishaps of the state directory and its disk. Each is told of while it lasts, and work resumes once it is gone.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/mishaps

setup() {
	needs sqlite3
	mishap_setup
}

teardown() {
	box_down
}

use_small_disk() {
	box mount -t tmpfs -o size=32M,mode=2770,uid="$(box id -u fuzzpipe)",gid="$(box id -g fuzzpipe)" none "$STATE"
}

@test "a state that is closed while units restart fails no campaign for good" {
	box fuzzctl start a b
	fuzzes a b
	close_state
	box kill -KILL "$(unit_property fuzz@a MainPID)"
	box_not systemctl restart fuzz@b
	all_tell_of state "cannot write in $STATE"
	has_no_engine
	eventually status_says halted
	never_prints running box fuzzctl status

	open_state
	fuzzes a b
	same "$(field a .id) $(field b .id) $(field a .retry_count) $(field b .retry_count)" '1 2 0 0'
	all_tell_it_is_over state
}

@test "campaigns come back when every unit and budgetd have gone down with the state, but not one that was stopped" {
	box fuzzctl start a b
	fuzzes a b
	close_state
	box kill -KILL "$(unit_property fuzz@b MainPID)"
	eventually unit_says fuzz@b 'cannot write'
	box systemctl stop fuzz@b
	box_not systemctl restart fuzz@a
	eventually is_down fuzzpipe-budget.service

	open_state
	fuzzes a
	eventually holds b '.exit_reason == "stopped" and .attempt_count == 1'
	box fuzzctl stop a
	eventually nothing_is_left
	prints_nothing box ls /run/fuzzpipe/stopped
}

@test "an engine that fails while the state is closed spends no retry" {
	box fuzzctl start a --retries 0
	fuzzes a
	box sh -c "chmod 0 $STATE && pkill -KILL -x steady"
	eventually unit_says fuzz@a "$STATE"
	open_state
	eventually holds a '.state == "running" and .attempt_count == 2'
}

@test "a disk that fills at once sends campaigns back to the queue, and a stop is recorded" {
	use_small_disk
	box fuzzctl start a b
	fuzzes a b
	fill_disk
	eventually holds a '.state == "queued" and (.waiting | test("disk"))'
	all_tell_of disk "the disk of $STATE is full" 'is free for'
	has_no_engine
	contains "$(box fuzzctl stop b)" 'stopped by root'

	free_disk
	fuzzes a
	all_tell_it_is_over disk
}

@test "when the database cannot be written either, engines end, a stop holds, and nothing restarts in a loop" {
	use_small_disk
	box install -d -o fuzzpipe "$STATE/metrics"
	box mount --bind "$STATE/metrics" "$TEXTFILE"
	box fuzzctl start a b
	fuzzes a b
	eventually metric_counts disk 0
	fill_disk_and_log
	echo planted | box sh -c "truncate -s -4096 $STATE/filler; cat >$STATE/campaigns/1/artifacts/slow-unit-1 || true"
	eventually has_no_engine
	all_tell_of disk "the disk of $STATE is full" 'is free for'
	eventually status_says halted
	never_prints running box fuzzctl status

	run -0 --separate-stderr box fuzzctl stop b
	same "$output" 'b is stopped, which the database does not show yet'
	contains "$stderr" 'the disk is full'
	is_down fuzz@b
	(($(unit_property fuzzlog@a NRestarts) + $(unit_property fuzz@a NRestarts) <= 3))

	free_disk
	fuzzes a
	eventually holds a '.crash_count == 1 and .retry_count == 0'
	eventually holds b '.exit_reason == "stopped" and .stopped_by == "root" and .attempt_count == 1'
}

@test "campaigns outlast the emptying of the state, with their settings, and new ones are admitted" {
	box fuzzctl start a --keep-going --for 1h --cpus 0.1
	box fuzzctl start b --cpus 0.1
	box fuzzctl pause b
	fuzzes a
	box sh -c "rm -rf $STATE/* || true"
	eventually holds a '.state == "running" and .keep_going and .cpus == 0.1 and .duration_seconds < 3600'
	eventually holds b '.state == "paused"'
	box fuzzctl start b
	eventually holds b:2 '.state == "running"'

	printf ROW | put "$STATE/campaigns/$(field a .id)/artifacts/crash-1"
	eventually box sh -c 'fuzzctl crashes --json | jq -e .verdict' >/dev/null
	eventually box grep -q '^fuzz_campaign_state.*campaign_id="3".*running.* 1$' "$TEXTFILE/fuzzpipe.prom"
	box fuzzctl doctor troubles
	box fuzzctl stop --all
	eventually nothing_is_left
}

@test "a pause and a stop hold when the state is emptied while the configuration has a typo" {
	box fuzzctl start a b
	box fuzzctl pause b
	fuzzes a
	make_typo
	eventually was_told trouble configuration
	box sh -c "rm -rf $STATE/* || true"
	eventually true_in_db "count(*) = 2 FROM campaign"
	box fuzzctl stop a

	mend_typo
	all_tell_it_is_over configuration
	eventually holds a '.exit_reason == "stopped"'
	eventually holds b '.state == "paused"'
	has_no_engine
}

@test "a campaign outlasts the loss of its database between two launchers, and the old history is kept" {
	box fuzzctl start a
	eventually box test -s "$STATE/last-good.db"
	box sh -c "rm $STATE/fuzzpipe.db && systemctl kill --kill-whom=main -s KILL fuzz@a"
	eventually holds a '.id == 2 and .state == "running"'
	eventually was_told trouble database
	status_says "fuzzctl restore $STATE/lost-history.db"
	eventually box fuzzctl doctor troubles
	box fuzzctl stop a
	eventually box_not pgrep -u fuzzpipe >/dev/null
	box fuzzctl restore "$STATE/lost-history.db"
	holds a '.id == 1'
	box fuzzctl state repair
	box rm "$STATE/lost-history.db"
	box fuzzctl stop a
	never_prints 'was removed' box fuzzctl status
	eventually nothing_is_left
}

@test "a stop holds when only the end of the attempt cannot be recorded, and one with the state closed is cleared up" {
	box fuzzctl start a b
	fuzzes a b
	damage_table attempt
	same "$(box fuzzctl stop b)" 'b is stopped, which the database does not show yet'
	box fuzzctl state repair
	eventually holds b '.stopped_by == "root"'

	fuzzes a
	close_state
	box systemctl stop fuzz@a
	eventually metric_counts state 1
	open_state
	eventually nothing_is_left
}

@test "a stop right after the state is emptied leaves no engine" {
	box fuzzctl start a b
	fuzzes a b
	run -0 box sh -c "rm -rf $STATE/*; fuzzctl stop --all"
	has_no_engine
	eventually nothing_is_left
	same "$(box campaign-db list --json | jq -s 'map(select(.ended_at == null)) | length')" 0
}

@test "damage to the table crash is told of, the fuzzing goes on, and one command repairs it" {
	box fuzzctl start a --keep-going
	eventually box test -s "$STATE/last-good.db"
	echo one | put "$STATE/campaigns/1/artifacts/slow-unit-1"
	eventually holds a '.crash_count == 1'
	damage_table crash
	echo two | put "$STATE/campaigns/1/artifacts/slow-unit-2"
	all_tell_of database "run 'fuzzctl state repair'"
	box systemctl restart fuzz@a
	eventually true_in_db "state = 'running' AND attempt_count = 2 FROM campaign"

	run -0 box fuzzctl state repair
	contains "$output" 'These tables had lost rows: crash.'
	fuzzes a
	holds a '.id == 1 and .crash_count == 2 and .retry_count == 0'
	same "$(sql "PRAGMA integrity_check; SELECT count FROM tally WHERE name = 'slow'" | xargs)" 'ok 2'
	echo three | put "$STATE/campaigns/1/artifacts/slow-unit-3"
	eventually holds a '.crash_count == 3'
	all_tell_it_is_over database
}

@test "the whole state is backed up while its corpus changes, and restored on an empty host" {
	box fuzzctl start a b
	fuzzes a b
	echo one | put "$STATE/campaigns/1/artifacts/slow-unit-1"
	eventually holds a '.crash_count == 1'
	box systemd-run -q -u churn -p User=fuzzpipe sh -c \
		"cd $STATE/corpus/b/live; while :; do seq 200 | split -l 1 - churn; rm churn*; done"
	for _ in 1 2 3 4 5; do box fuzzctl state backup /root/state.tar.gz; done
	box systemctl stop churn
	run -1 box fuzzctl state restore /root/state.tar.gz
	contains "$output" 'is in use'
	box fuzzctl stop --all
	eventually nothing_is_left

	box rm -r "$STATE"
	box fuzzctl state restore /root/state.tar.gz
	prints_nothing box find "$STATE" ! -user fuzzpipe
	same "$(box cat "$(box fuzzctl crashes --json | jq -r .path)")" one
	[[ -n $(box ls "$STATE/corpus/a/live") ]]
	box fuzzctl start --all
	fuzzes a b
	same "$(field a .id) $(field b .id)" '1 2'
}
