#!/usr/bin/env bats
# Triage under a flood: what is counted without a replay, and in which order the rest is replayed.
# shellcheck disable=SC2154 # background sets pid
# shellcheck disable=SC2016 # for jq and other shells

load ../lib/triage

setup() {
	export INPUT_TIMEOUT=60
	triage_setup
	export PATIENCE=${FLOOD_PATIENCE:-600}
}

teardown() {
	end_background
}

crashes() {
	local all
	all=$(campaign-db crashes --json) && jq -rs "$1" <<<"$all"
}

crashes_hold() {
	[[ $(crashes "$1") == true ]]
}

# flood COMPILER-FLAG ENGINE-FLAG [VARIABLE]: fuzzes shallow.c in fork mode. Touching ./gate/open adds a bug.
flood() {
	mkdir gate
	clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer,address "$1" -o shallow "$DATA/triage/shallow.c"
	configure <<-END
		budget: {helpers: 1}
		targets: {shallow: {command: [./shallow, -fork=1, -ignore_crashes=1, $2], env: {SECOND: $PWD/gate/open, ${3-}}}}
		notify: [{command: [tee, -a, notices]}]
	END
	background fuzzctl run shallow --keep-going
}

# both_are_counted NUMBER: opens the gate once so many duplicates have been counted, and ends the campaign when
# the second bug's are being counted too.
both_are_counted() {
	eventually crashes_hold "map(select(.unreplayed)) | length >= $1"
	touch gate/open
	eventually crashes_hold 'map(select(.unreplayed and .bug_id == 2)) | length >= 3'
	fuzzctl stop 1
	wait "$pid" || true
	fuzzctl triage
	same "$(notices)" 'new:1 new:2'
	# A stop can end a worker that has created its artifact and not yet written it.
	same "$(bugs 'map(.hits) | add')" "$(crashes 'map(select(.size > 0)) | length')"
	same "$(bugs 'map("\(.reproduced)/\(.runs)") | join(" ")')" '5/5 5/5'
	# A report that was read is gone. One that came too late to be read may stay.
	crashes '.[] | select(.unreplayed).path | split("/")[-1]' >counted
	ls state/campaigns/1/reports >unread
	run -1 grep -xFf counted unread

	# Each artifact that is kept is with its own bug: the fourth byte chooses.
	crashes '.[] | select(.kept and .size > 0) | "\(.bug_id) \(.path)"' >kept
	while read -r id path; do
		# Root's workers may write a read-only artifact again, so a stop can have emptied one; see fuzz-trace.
		[[ -s $path ]] || ((EUID != 0)) || continue
		same "$((2 - $(od -An -tu1 -j3 -N1 "$path") % 2))" "$id"
	done <kept
}

@test "a fork worker's duplicates are counted from its reports, apart from a few checks" {
	flood -DPLAIN -verbosity=1
	# The 1st, the 4th and the 16th hit are replayed.
	both_are_counted 16
	contains "$(bugs '.[0].title')" read_header
	contains "$(bugs '.[1].title')" read_trailer
	crashes_hold 'map(select(.bug_id == 1 and (.unreplayed | not))) | length >= 3'
}

@test "the reports need no symboliser" {
	flood -DPLAIN -verbosity=1 'ASAN_OPTIONS: "symbolize=0"'
	both_are_counted 3
}

@test "two assertions of one function stay apart where the engine has closed the target's output" {
	flood -DTWINS -close_fd_mask=3
	both_are_counted 3
	contains "$(bugs '.[1].title')" '!is_second'
}

# reported NAME INPUT...: records each as an artifact of campaign 1, of which its engine printed the file NAME.
reported() {
	local input name
	mkdir -p state/campaigns/1/{artifacts,reports}
	for input in "${@:2}"; do
		name=crash-$(printf %s "$input" | sha1sum | cut -c1-40)
		cp "$1" "state/campaigns/1/reports/$name"
		printf %s "$input" >"state/campaigns/1/artifacts/$name"
	done
	crashwatch --once state/campaigns/1/artifacts | campaign-db ingest
}

# report_of INPUT: starts a campaign that finds nothing, and leaves the engine's report in ./report.
report_of() {
	printf %s "$1" >input
	not ./letters input >report 2>&1
	sed -i 's|-timeout=60|&, -runs=0|' fuzzpipe.yaml
	fuzzctl run letters
}

@test "a check that leads to another bug ends the trust in a report" {
	report_of a
	reported report a-{1..3}
	fuzzctl triage
	same "$(crashes 'map(select(.unreplayed)) | length')" 2
	reported report b-checked
	fuzzctl triage
	reported report m-{1..3}
	fuzzctl triage
	same "$(bugs 'map(.hits) | join(" ")') $(crashes 'map(select(.unreplayed)) | length')" '3 1 3 2'
}

@test "a report is not trusted on another build, or for a bug that is called fixed" {
	report_of a
	reported report a-{1..2}
	fuzzctl triage
	fuzzctl bug fix 1
	reported report a-3
	fuzzctl triage
	same "$(notices)" 'new:1 reopened:1'

	build_letters -DFIXED=97
	reported report a-4
	fuzzctl triage
	same "$(bugs '.[0] | "\(.status) \(.hits)"') $(crashes '.[0].verdict')" 'fixed 3 not_reproduced'
}

@test "a report that is a link is not followed" {
	report_of a
	reported report a-{1..3}
	for name in state/campaigns/1/reports/*; do ln -sf "$PWD/report" "$name"; done
	fuzzctl triage
	same "$(bugs '.[0].hits') $(crashes 'map(select(.unreplayed)) | length')" '3 0'
}

@test "a report that lacks the line of the target's pattern is not trusted" {
	PATTERN='^opcode (.)' triage_configure </dev/null
	report_of b
	reported report px{1..3} py1
	fuzzctl triage
	same "$(bugs 'map(.hits) | sort | join(" ")') $(crashes 'map(select(.unreplayed)) | length')" '1 3 0'
}

@test "a single process's duplicates are counted from the campaign's output" {
	clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer,address -o shallow "$DATA/triage/shallow.c"
	run -1 fuzzctl run ./shallow --retries 2
	crashes_hold 'length >= 2 and any(.unreplayed) and all(.bug_id == 1)'
}

@test "among artifacts with no report, the oldest does not wait for the newest" {
	found crash a
	fuzzctl triage
	found crash a-old
	found crash a-{1..200}
	background triaged --once
	eventually crashes_hold '.[-2].verdict != null and .[0].verdict != null'
	crashes_hold 'map(select(.verdict == null)) | length > 100'
}

@test "a target's first timeout does not wait for another's duplicates" {
	cp letters other
	sed -i 's|^targets: {|&other: {command: [./other, -timeout=1]}, |' fuzzpipe.yaml
	found crash a
	fuzzctl triage
	found crash a{a..z}{1..4}
	mkdir state/other
	printf h >state/other/timeout-1
	crashwatch --once state/other | campaign-db ingest --target other
	background triaged --once
	eventually crashes_hold '.[0] | .verdict != null or .problem != null'
	crashes_hold 'map(select(.verdict == null)) | length > 50'
}

# has_workers COUNT: the triaged in the background.
has_workers() {
	[[ $(pgrep -c -P "$pid" -f -- --job=) == "$1" ]]
}

@test "as many replays run at once as budget.helpers has cores, and a slow one gives way to a new bug" {
	sed -i 's/helpers: 1/helpers: 2/; s/-timeout=60/-timeout=3600/' fuzzpipe.yaml
	found timeout h-{1..3}
	background triaged --once
	eventually has_workers 2
	found crash a1
	eventually bugs_hold 'length == 1'
	same "$(crashes 'map(.verdict // .problem // "waits") | join(" ")')" 'reproducible waits waits waits'
}

@test "an artifact of a target that cannot run interrupts no other's replay" {
	sed -i 's/-timeout=60/-timeout=3600/; s|^targets: {|&broken: {command: [./nowhere]}, |' fuzzpipe.yaml
	found timeout h
	background triaged
	eventually has_workers 1
	worker=$(pgrep -P "$pid" -f -- --job=)
	mkdir state/broken
	printf x >state/broken/crash-1
	crashwatch --once state/broken | campaign-db ingest --target broken
	eventually sh -c "sqlite3 -readonly state/fuzzpipe.db 'SELECT min(sorted) FROM crash' | grep -qx 1"
	found timeout h-later
	eventually sh -c "sqlite3 -readonly state/fuzzpipe.db 'SELECT min(sorted) FROM crash' | grep -qx 1"
	same "$(pgrep -P "$pid" -f -- --job=) $(crashes 'map(.problem) | unique | tostring')" "$worker [null]"
}

@test "fuzzctl triage shows its progress on a terminal, and only there" {
	found crash a b
	TERM=xterm script -qec 'fuzzctl triage' shown >/dev/null </dev/null
	contains "$(<shown)" 'artifacts waiting: 2' 'replaying artifact' 'new bugs: '
	found crash a2
	run -0 fuzzctl triage
	same "$output" ''
}

@test "emptying staging/ under a running triaged loses no artifact" {
	build_steady
	background fuzzctl run ./steady
	found crash a1
	eventually bugs_hold 'length == 1 and .[0].minimised'
	rm -rf state/staging
	found crash b1
	eventually bugs_hold 'length == 2'
	crashes_hold 'all(.verdict == "reproducible")'
}
