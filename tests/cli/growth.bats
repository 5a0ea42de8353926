#!/usr/bin/env bats
# What must not grow with history, counted in rows and in bytes read. tests/bench/growth measures the rest.
# shellcheck disable=SC2154 # background sets pid

load ../lib/triage

setup() {
	needs sqlite3 jq
	export INPUT_TIMEOUT=60
	triage_setup
}

teardown() {
	end_background
}

sql() {
	sqlite3 -bail -cmd '.timeout 30000' state/fuzzpipe.db "$@"
}

# fill CAMPAIGNS BUGS: ten artifacts for each campaign, and 30 campaigns more that have none.
fill() {
	campaign-db ingest </dev/null
	sql ".parameter set :campaigns $1" ".read $TOP/tests/bench/data/history.sql" \
		".parameter set :bugs $2" '.parameter set :version 1' ".read $TOP/tests/bench/data/bugs.sql"
}

ids() {
	fuzzctl "$@" --json | jq .id
}

# The first column of a table that has no notes.
column_of() {
	fuzzctl "$@" | awk 'NR > 1 { print $1 }'
}

@test "each list has every row once and in order, over any number of pages, and stops at --limit" {
	fill 1170 1100
	for limit in 1 100 101 1101; do
		same "$(ids list --limit $limit)" "$(seq 1200 -1 $((1201 - limit)))"
		same "$(ids crashes --limit $limit)" "$(seq 11700 -1 $((11701 - limit)))"
		same "$(ids bugs --limit $limit)" "$(seq $((limit < 1100 ? limit : 1100)))"
	done
	same "$(column_of list)" "$(seq 1200 -1 1)"
	same "$(ids crashes target07)" "$(sql "SELECT id FROM crash WHERE target = 'target07' ORDER BY id DESC")"
	same "$(fuzzctl crashes | sort -u | wc -l)" $((1100 * 10 + 70 + 1))

	sql "UPDATE example SET severity = 'high' WHERE id IN (1000, 1001)"
	same "$(column_of bugs)" "$(echo 1001 && seq 1100 | grep -vx '.*0\|1001' && echo 1000 && seq 10 10 1100 | grep -vx 1000)"
	same "$(column_of bugs --limit 2 | xargs)" '1001 1'
	same "$(fuzzctl bugs --sarif --limit 10 | jq -c '[.runs[0].results[].properties.id]')" '[1,2,3,4,5,6,7,8,9,11]'

	sql "INSERT INTO change (campaign_id, time, state, actor) SELECT 1200, 0, 'queued', value FROM generate_series(1, 250)"
	same "$(fuzzctl events 1200 --json | jq -r .actor)" "$(seq 250)"
	same "$(fuzzctl events 1200 --limit 150 | awk 'NR > 1 { print $NF }')" "$(seq 101 250)"
	same "$(fuzzctl events 1200 --limit 999 --json | wc -l)" 250

	# Three projects share each round's id and time, also where a page ends.
	sql "UPDATE campaign SET target = 'all'" "INSERT INTO round (target, project, round_id, started_at)
		SELECT 'all', value % 3, value / 3, 0 FROM generate_series(0, 249)"
	same "$(fuzzctl history all --limit 220 --json | jq '.id // .round_id * 3 + (.project | tonumber)')" \
		"$(seq 1200 -1 981 && seq 249 -1 30)"
}

@test "a list prints before it has read its last row, and holds no transaction open while nobody reads it" {
	fill 1000 10
	mkfifo pipe
	for format in --json ''; do
		background sh -c "exec campaign-db crashes $format >pipe"
		{
			read -r
			sql "UPDATE crash SET path = '/changed$format' WHERE id = 1"
			same "$(sql 'PRAGMA wal_checkpoint(TRUNCATE)')" '0|0|0'
			contains "$(tail -n 1)" "/changed$format"
		} <pipe
		wait "$pid"
	done
}

# By the main thread of the process in the background, without its children.
bytes_read() {
	awk '$1 == "rchar:" { print $2 }' "/proc/$pid/task/$pid/io"
}

has_stamp() {
	[[ $(sql "SELECT stamp != '' FROM example WHERE id = $1") == 1 ]]
}

@test "triaged reads only the examples that were edited or whose target was rebuilt, and needs no ring for that" {
	cp -p letters other
	sed -i 's|^targets: {|&other: {command: [./other]}, |' fuzzpipe.yaml
	found crash a
	mkdir state/other
	printf b >state/other/crash-1
	crashwatch --once state/other | campaign-db ingest --target other
	fuzzctl triage
	# Some 20 MB of bugs that need nothing.
	sql "CREATE TEMP TABLE copy AS SELECT example.*, value FROM example, generate_series(3, 5000) WHERE target = 'other'" \
		'UPDATE copy SET id = value, bug_id = value, signature = value, report = hex(zeroblob(2000))' \
		"INSERT INTO bug (id, status) SELECT id, 'new' FROM copy" \
		'ALTER TABLE copy DROP COLUMN value' 'INSERT INTO example SELECT * FROM copy'
	id=$(sql "SELECT id FROM example WHERE target = 'letters'")

	# It stays for as long as anyone listens at budgetd's bell.
	[[ -p state/budgetd.bell ]] || mkfifo state/budgetd.bell
	background triaged 8<>state/budgetd.bell
	first_pass_is_over() { (($(bytes_read) > 20000000)) && grep -q '^State:.S' "/proc/$pid/status"; }
	eventually first_pass_is_over
	sql "UPDATE example SET stamp = '' WHERE id = $id"
	eventually has_stamp "$id"

	before=$(bytes_read)
	sql "UPDATE example SET stamp = '' WHERE id = $id"
	eventually has_stamp "$id"
	build_letters "-DFIXED='a'"
	is_fixed() { [[ $(ids bugs --status fixed) == "$id" ]]; }
	eventually is_fixed
	(($(bytes_read) - before < 10000000)) || fail "it has read $(($(bytes_read) - before)) bytes"
}

@test "a campaign's page lists every build that it ran, and reads none of the attempts that repeat one" {
	needs curl
	fill 1 1
	sql "INSERT INTO attempt (campaign_id, number, build_id, variant, workers, started_at, detail)
		SELECT 1, value, iif(value = 40000, 9, 2), iif(value % 2, NULL, 'asan'), iif(value = 777, NULL, 0), 0, hex(zeroblob(50))
		FROM generate_series(4, 50000)" 'UPDATE campaign SET attempt_count = 50000 WHERE id = 1'
	: >said
	background fuzz-api --listen 127.0.0.1:0 2>said
	eventually grep -q 'listening on' said

	before=$(bytes_read)
	same "$(curl -sf --noproxy '*' "$(sed -n 's|.*listening on ||p' said)campaigns/1" | jq -c '[.builds[].attempt]')" '[1,4,777,40000]'
	(($(bytes_read) - before < 300000)) || fail "it has read $(($(bytes_read) - before)) bytes"
}
