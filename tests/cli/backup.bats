#!/usr/bin/env bats
# shellcheck disable=SC2154
# Backing up the database, and restoring it.

load ../lib/campaign

setup() {
	needs sqlite3
	campaign_setup
	mkdir corpus
	printf ROW2parun2b >corpus/overflows
	run -1 fuzzctl run "$TOYS/overflow" -- corpus
}

teardown() {
	end_background
}

ids() {
	campaign-db list --json | jq .id | xargs
}

@test "a backup that was made beside a running campaign restores a ruined database" {
	build_steady
	background fuzzctl run ./steady
	eventually holds 2 '.executions > 0'
	for _ in 1 2 3; do fuzzctl backup saved; done
	same "$(echo saved*) $(stat -c %a saved) $(sqlite3 saved 'PRAGMA integrity_check')" 'saved 600 ok'
	before=$(campaign-db show 1 --json)

	run -1 campaign-db restore saved
	contains "$output" 'fuzzpipe.db is in use; stop the campaigns'
	holds 2 '.state == "running"'
	fuzzctl stop 2
	wait "$pid"

	echo ruin | dd of=state/fuzzpipe.db conv=notrunc status=none
	run -1 campaign-db list
	run -0 fuzzctl restore saved
	same "$(head -c 4 "${output##* }")" ruin
	same "$(campaign-db show 1 --json)" "$before"
	[[ -e $(campaign-db crashes --json | jq -r .path) ]]
	fuzzctl stop 2
	holds 2 '.state == "completed" and .executions > 0'
}

@test "after a restore, no campaign inherits the artifacts of one that the backup never knew" {
	campaign-db backup saved
	run -1 fuzzctl run "$TOYS/leak" --for 5m
	campaign-db restore saved
	fuzzctl run "$TOYS/steady" -- -runs=10
	same "$(ids) $(field 3 .crash_count)" '3 1 0'

	rm -r state
	campaign-db restore saved
	same "$(ids)" 1
}

@test "what is no backup of ours, or a newer or damaged one, is refused and changes nothing" {
	campaign-db backup saved
	cp saved newer && sqlite3 newer 'PRAGMA user_version = 1000'
	cp saved damaged && head -c 8192 /dev/zero | dd of=damaged bs=4096 seek=3 conv=notrunc status=none
	head -c 20000 saved >short
	sqlite3 foreign 'CREATE TABLE theirs (x)'
	: >empty
	before=$(cksum newer state/fuzzpipe.db*)

	while IFS='|' read -r file message; do
		run -1 campaign-db restore "$file"
		contains "$output" "$file" "$message"
		lacks "$output" staging
	done <<-END
		newer|has format 1000
		damaged|damaged
		short|malformed
		foreign|another program's database
		empty|is no backup
		state|is no backup
		missing|No such file
	END
	same "$(cksum newer state/fuzzpipe.db*)" "$before"
}

@test "a backup replaces neither the database nor, when it fails, an earlier backup" {
	for file in state/fuzzpipe.db state/fuzzpipe.db-wal state; do
		run -1 campaign-db backup "$file"
		contains "$output" "a backup cannot replace $file"
	done
	same "$(ids)" 1

	echo earlier >saved
	run -1 bash -c 'trap "" XFSZ; ulimit -f 64; exec campaign-db backup saved'
	contains "$output" 'cannot write saved'
	same "$(cat saved*)" earlier

	rm -r state
	run -1 campaign-db backup saved
	contains "$output" 'fuzzpipe.db to back up'
}
