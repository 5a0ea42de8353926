#!/usr/bin/env bats
# fuzzlog2prom as a supervisor uses it: --marks, --state and --drain.
# shellcheck disable=SC2154
# bats file_tags=quick

load ../lib/common
load ../lib/fuzzlog2prom

@test "marks give the labels, the keys of events, and the times" {
	run -0 fuzzlog2prom --marks --events -o live.prom < <(
		mark attempt_start 0 1 0 && banner 1 && pulse 1000
		mark clock 10 1 0 && pulse 1500
	)
	contains "$(<live.prom)" 'fuzz_executions_total{target="script",campaign_id="7"} 1500'
	same "$(events 'last | del(.last_find_timestamp_seconds)')" '{"event":"status","time":"2026-01-31T08:15:10.000Z","target":"script","campaign_id":7,"attempt":1,"executions":1500,"exec_per_second":50,"coverage_edges":10,"features":20,"corpus_inputs":3,"corpus_bytes":9,"peak_rss_bytes":31457280,"last_status_timestamp_seconds":1769847310,"log_events":{"crash":0,"leak":0,"timeout":0,"oom":0,"slow":0}}'
}

@test "attempt_end passes unchanged, after the failure and the last status, which has no rate" {
	mark attempt_end 20 1 0 | sed 's/}/, "exit_status": 77}/' >end
	run -0 fuzzlog2prom --marks --events < <(
		mark attempt_start 0 1 0 && banner 1 && mark clock 10 1 0 && pulse 1500
		echo '==1==ERROR: AddressSanitizer: SEGV' && cat end
	)
	same "$(events '.[-3:] | map(.event) | join(" ")')" "failure status attempt_end"
	same "$(events '.[-2] | [.executions, .exec_per_second, .log_events.crash]')" "[1500,null,1]"
	same "${lines[-1]}" "$(tail -c +2 end)"
}

@test "an attempt adds to what the reader or the database has, whichever is more" {
	{ mark attempt_start 0 1 0 && banner 1 && pulse 1000 && mark attempt_end 1 1 0; } >first
	run -0 fuzzlog2prom --marks < <(cat first && mark attempt_start 2 2 400 && banner 1 && pulse 30)
	same "$(value executions_total)" 1030
	run -0 fuzzlog2prom --marks < <(cat first && mark attempt_start 2 2 5000 && banner 1 && pulse 30)
	same "$(value executions_total)" 5030
}

@test "the edges are those of one variant, also across a restart of the reader" {
	# attempt NUMBER VARIANT SECONDARY EDGES: prints the edges, the executions and the flag that then stand.
	attempt() {
		{
			mark attempt_start "$1" "$1" 0 | sed "s/}/,\"variant\":\"$2\",\"secondary\":$3}/"
			banner "$1"
		} | fuzzlog2prom --marks --state totals >/dev/null
		output=$({ pulse 100 "$4" && mark attempt_end "$1" "$1" 0; } | fuzzlog2prom --marks --state totals)
		echo "$(value coverage_edges) $(value executions_total) $(value secondary_variant)"
	}
	same "$(attempt 1 address true 90)" '90 100 1'
	same "$(attempt 2 undefined true 200)" '90 200 1'
	same "$(attempt 3 none false 40)" '40 300 0'
	same "$(attempt 4 address true 95)" '40 400 1'
	same "$(attempt 5 none false 39)" '39 500 0'
}

@test "the trial of a lever adds edges, but leaves the features and the corpus as they were counted" {
	# attempt NUMBER TRIAL COUNT: prints the edges, the features and the inputs that then stand.
	attempt() {
		mark attempt_start "$1" "$1" 0 | sed "s/}/,\"trial\":$2}/" | fuzzlog2prom --marks --state totals >/dev/null
		output=$({ banner "$1" && pulse 100 "$3" | sed "s|ft: 20 corp: 3|ft: $3 corp: $3|"; } | fuzzlog2prom --marks --state totals)
		echo "$(value coverage_edges) $(value features) $(value corpus_inputs)"
	}
	same "$(attempt 1 true 40)" '40 40 40'
	same "$(attempt 2 true 50)" '50 40 40'
	same "$(attempt 3 false 60)" '60 60 60'
}

@test "the edges do not dip while a later attempt loads the corpus" {
	{ echo 'INFO: Seed: 1' && echo 'INFO: seed corpus: files: 9000 min: 1b max: 9b total: 9b rss: 30Mb' && pulse 1024 20; } >loading
	{ mark attempt_start 0 1 0 && banner 1 && pulse 1000 80 && mark attempt_start 2 2 1000 && cat loading; } >log
	run -0 fuzzlog2prom --marks log
	same "$(value executions_total) $(value coverage_edges)" '2024 80'
	pulse 9001 70 INITED >>log
	run -0 fuzzlog2prom --marks log
	same "$(value coverage_edges)" 70
	run -0 fuzzlog2prom --marks < <(mark attempt_start 0 1 0 && cat loading)
	same "$(value coverage_edges)" 20
}

@test "another campaign starts from nothing" {
	run -0 fuzzlog2prom --marks < <(mark attempt_start 0 1 0 && cat "$LOGS/libfuzzer14-abort.log" && mark attempt_start 2 1 0 8)
	same "$(figures) $(failures)" "- - - - "
	contains "$output" 'fuzz_log_events_total{target="script",campaign_id="8",kind="crash"} 0'
	lacks "$output" 'campaign_id="7"'
}

@test "any mark puts a reader without state right" {
	run -0 fuzzlog2prom --marks < <(pulse 700 && mark clock 5 3 9000)
	contains "$output" 'fuzz_executions_total{target="script",campaign_id="7"} 9700'
}

@test "unknown and damaged marks are skipped, and without --marks all are" {
	run -0 fuzzlog2prom --marks < <(mark attempt_start 0 1 0 && mark novel 1 2 50 9 && printf '\x1e{"event":\n\x1e\n' && pulse 5)
	contains "$output" 'fuzz_executions_total{target="script",campaign_id="7"} 5'
	run -0 fuzzlog2prom --events < <(mark attempt_start 0 1 900 && pulse 5 && mark attempt_end 1 1 900)
	same "$(events 'map([.event, .target, .executions]) | unique')" '[["status",null,5]]'
}

@test "a target can forge no name, no time and no vast count" {
	run -0 fuzzlog2prom --marks < <(
		mark attempt_start 0 1 0 && echo "other-1 | $(pulse 5)" && echo "2030-01-01T00:00:00Z $(pulse 6)"
		pulse 999999999 && mark attempt_end 1 1 0
	)
	same "$(value executions_total) $(value last_status_timestamp_seconds)" "6 1769847300"
	lacks "$output" other
}

@test "there is no file and no status before the first mark" {
	run -0 fuzzlog2prom --marks --events -o live.prom < <(pulse 5)
	same "$output" ""
	[[ ! -e live.prom ]]
}

@test "totals survive kill -9, in the midst of a run and of a report" {
	follow --marks --events --state state -o live.prom
	{ mark attempt_start 0 1 0 && cat "$LOGS/libfuzzer14-crash.log" && mark attempt_end 1 1 0; } >&7
	{ mark attempt_start 2 2 0 && sed '/deadly signal/q' "$LOGS/libfuzzer14-abort.log"; } >&7
	eventually grep -qs 'kind="crash"} 2' live.prom
	stop KILL 137
	rm live.prom
	{ sed '1,/deadly signal/d' "$LOGS/libfuzzer14-abort.log" && mark attempt_end 3 2 0; } >&7
	follow --marks --events --state state -o live.prom
	stop
	output=$(<live.prom)
	same "$(figures) $(failures)" "$((7745 + 16905)) 38 56 23 crash=2"
	same "$(jq -r 'select(.event != "status") | "\(.event) \(.attempt)"' out | paste -sd ,)" "failure 1,attempt_end 1,failure 2,attempt_end 2"
	prints_nothing cat err
}

@test "with --state, a log that is attached again counts once, and a new run adds" {
	run -0 fuzzlog2prom --state state "$LOGS/pipes/compose-t.log"
	local once=$output
	run -0 fuzzlog2prom --state state "$LOGS/pipes/compose-t.log"
	same "$(grep -v unparsed <<<"$output")" "$(grep -v unparsed <<<"$once")"
	run -0 fuzzlog2prom --state state < <(sed 's/^/script-1 | /' "$LOGS/libfuzzer14-abort.log")
	contains "$output" "total{target=\"script\"} $((73492 + 16905))" 'total{target="psbt_parse-2"} 500' 'kind="crash"} 2'
}

@test "a state that is damaged or another's is reported, and replaced" {
	fuzzlog2prom --target a --state good < <(pulse 900)
	head -c 100 good >short
	sed 's/"run":\[0/"run":[-5/' good >negative
	sed 's/"target":"a"/"target":"b"/' good >foreign
	fuzzlog2prom --marks --state marked < <(mark clock 0 1 900)
	for state in short negative foreign marked; do
		run -0 --separate-stderr fuzzlog2prom --target a --state "$state" < <(pulse 5)
		same "$(value executions_total)" 5
		contains "$stderr" "cannot use $state: it " "the totals start again"
		run -0 --separate-stderr fuzzlog2prom --target a --state "$state" </dev/null
		same "$(value executions_total) $stderr" "5 "
	done
}

@test "--drain takes what waits in a FIFO that never ends, but no half line" {
	mkfifo fifo
	run -0 fuzzlog2prom --marks --drain fifo
	exec 7<>fifo
	{ mark attempt_start 0 1 0 && pulse 40 && printf '#50\tNEW    cov: 1'; } >&7
	run -0 fuzzlog2prom --marks --drain <&7
	same "$(figures)" "40 10 20 3"
	run -0 fuzzlog2prom --marks --drain <&7
	same "$output" ""
}

@test "when its events lose their reader it exits 1, and leaves the input to the next" {
	mkfifo out
	background cat out
	local reader=$pid
	follow --marks --events
	kill "$reader"
	local code=0
	wait "$pid" || code=$?
	same "$code $(<err)" "1 fuzzlog2prom: cannot write the output: Broken pipe"
}
