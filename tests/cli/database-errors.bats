#!/usr/bin/env bats
# A database that rejects a statement: each program says so and gives up, since no retry can help.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/campaign

setup() {
	campaign_setup
	needs sqlite3
	campaign-db ingest </dev/null
	executable engine <<-'END'
		echo 'INFO: Seed: 1'
		echo $'#2\tINITED cov: 3 ft: 3 corp: 1/1b exec/s: 0 rss: 30Mb'
		exec sleep 600
	END
}

# reject WHEN: plants a trigger that aborts those writes.
reject() {
	sqlite3 state/fuzzpipe.db "CREATE TRIGGER planted BEFORE $1 BEGIN SELECT RAISE(ABORT, 'planted'); END"
}

# The limit only keeps a program that retries from hanging the test.
gives_up() {
	run "-$1" timeout 60 "${@:2}"
	contains "$output" 'fuzzpipe.db rejects a statement: planted; undo any change made to it by hand'
	lacks "$output" 'trying again'
}

@test "a campaign whose attempt cannot be stored fails, and says why" {
	reject 'INSERT ON attempt'
	gives_up 78 fuzzctl run ./engine
	same "$(field 1 '[.state, .exit_reason] | join(" ")')" 'failed start_failed'
	contains "$(field 1 .detail)" 'rejects a statement: planted'
}

@test "an engine whose time cannot be stored is ended" {
	reject 'UPDATE OF run_time ON campaign'
	gives_up 78 fuzzctl run ./engine --retries 3
	same "$(field 1 .state) $(reasons 1)" 'failed error'
	contains "$(field 1 '.attempts[0].detail')" 'rejects a statement: planted'
}

@test "a campaign that cannot be admitted does not wait for ever" {
	reject "UPDATE OF state ON campaign WHEN new.state = 'starting'"
	gives_up 78 fuzzctl run ./engine
	holds 1 '.ended_at and .attempt_count == 0'
}

@test "a notice whose delivery cannot be stored is sent only once" {
	run -78 fuzzctl run /bin/false
	configure <<<'notify: [{command: [sh, -c, "echo >>sent"]}]'
	reject 'INSERT ON delivery WHEN new.delivered'
	gives_up 78 notifyd
	same "$(wc -l <sent)" 1
}

@test "triage whose verdict cannot be stored ends, and keeps the artifact for later" {
	configure <<-END
		budget: {helpers: 1}
		targets: {toy: {command: [$TOYS/five]}}
	END
	mkdir state/found
	printf 'peek\377' >state/found/crash-1
	crashwatch --once state/found | campaign-db ingest --target toy
	reject 'INSERT ON example'
	gives_up 78 triaged --once
	sqlite3 state/fuzzpipe.db 'DROP TRIGGER planted'
	triaged --once
	contains "$(fuzzctl bugs)" 'in peek'
}

@test "ingest stops at a status that is rejected" {
	run -78 fuzzctl run /bin/false
	reject 'INSERT ON sample'
	gives_up 1 campaign-db ingest --campaign 1 <<-'END'
		{"event":"status","executions":5}
		{"event":"failure","summary":"later"}
	END
	holds 1 '.failures == []'
}
