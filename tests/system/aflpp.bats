#!/usr/bin/env bats
# AFL++ as a unit.

load ../lib/box

teardown() {
	box_down
}

bug_kinds() {
	box campaign-db bugs --json | jq -rs 'map(.kind) | sort | join(" ")'
}

has_both_bugs() {
	[[ $(bug_kinds) == 'crash timeout' ]]
}

# has_run_again ATTEMPTS
has_run_again() {
	holds planted ".attempt_count > $1 and .state == \"running\""
}

@test "afl-fuzz finds a crash and a hang, which stay counted once through five restarts" {
	needs afl-clang-fast afl-fuzz
	box_up
	AFL_QUIET=1 afl-clang-fast -O0 -o "$BATS_TEST_TMPDIR/planted" "$DATA/engines/planted.c"
	copy_in "$BATS_TEST_TMPDIR" /srv/afl planted
	configure <<-END
		sources: [{directory: /srv/afl}]
		defaults: {env: {PLANTED: 1, AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES: 1}}
		targets: {planted: {engine-args: [-t, 200]}}
	END
	start_exporter
	box systemctl start fuzz@planted.service
	eventually scraped 'fuzz_crash_total\{kind="crash",target="planted"\}' '>' 0
	eventually scraped 'fuzz_crash_total\{kind="timeout",target="planted"\}' '>' 0
	eventually scraped 'fuzz_executions_total\{campaign_id="1"' '>' 0
	eventually scraped 'fuzz_coverage_edges\{campaign_id="1"' '>' 0
	PATIENCE=300 eventually has_both_bugs
	box systemctl start fuzzpipe-coverage.service
	holds 1 '.measured_edges > 0 and .measured_edges <= .total_edges'
	first=$(box campaign-db crashes --json | jq -c '{id, sha256}')

	for restart in systemd kill pause reset systemd; do
		attempts=$(field 1 .attempt_count) executions=$(field 1 .executions)
		case $restart in
		systemd) box systemctl restart fuzz@planted ;;
		kill) box systemctl kill --kill-who=main -s KILL fuzz@planted ;;
		pause) box fuzzctl pause planted && box fuzzctl resume planted ;;
		reset) "$BOX_TOOL" cut "$BOX" && "$BOX_TOOL" up "$BOX" ;;
		esac
		eventually has_run_again "$attempts"
		holds 1 ".executions >= $executions and .retry_count == 0"
	done
	contains "$(box fuzzctl logs 1)" 'attempt session resume'
	box fuzzctl stop planted

	# A resumed AFL++ finds the same bugs anew. Each new input is one more hit, and no old one is.
	all=$(box campaign-db crashes --json | jq -c '{id, sha256}')
	same "$(grep -cFx "$first" <<<"$all")" "$(wc -l <<<"$first")"
	same "$(jq -r .sha256 <<<"$all" | sort -u | wc -l) $(wc -l <<<"$all")" "$(field 1 '"\(.crash_count) \(.crash_count)"')"
	prints_nothing box find "$STATE/campaigns/1/engine" -path '*/crashes*/*' -o -path '*/hangs*/*'
	box fuzzctl triage
	same "$(bug_kinds)" 'crash timeout'
	eventually box_not pgrep -u fuzzpipe
}
