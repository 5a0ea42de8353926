#!/usr/bin/env bats
# Coverage and rounds, on their way into the history.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/campaign
load ../lib/coverage

setup_file() {
	export BUILT=$BATS_FILE_TMPDIR/built
	build_target clang "$BUILT"
}

setup() {
	campaign_setup
	mkdir corpus
	configure <<<"targets: {t: {command: [$BUILT/target, -runs=0], corpus: corpus}}"
}

teardown() {
	end_background
}

# campaign_on TEXT: a finished campaign whose corpus is that one input.
campaign_on() {
	printf %s "$1" >corpus/input
	fuzzctl run t >/dev/null
}

# coverage ID SECOND MORE FUNCTION...
coverage() {
	jq -nc --args "{event: \"coverage\", campaign_id: $1, time: ($2 | todate), measured_edges: $2, more: $3,
		functions: (\$ARGS.positional | map({function: .}))}" "${@:4}"
}

changes() {
	campaign-db compare --json "$1" "$2" | jq -c '[.functions_gained, .functions_lost] | map(if . then map(.function) else . end)'
}

@test "a measurement is fuzz-cov's, and compare shows the functions gained and lost" {
	campaign_on 1
	fuzz-measure t
	campaign_on A
	same "$(changes 1 2)" '[null,null]'
	fuzz-measure 2

	fuzz-cov -o out "$BUILT/target" corpus
	counts="$(tr -d '\0' <out/total.cov | wc -c)/$(wc -c <out/total.cov)"
	same "$(campaign-db history --json t | jq -rs '.[0] | "\(.measured_edges)/\(.total_edges)"')" "$counts"
	contains "$(campaign-db history t | sed -n 2p)" " $counts " ' 4/9 '
	same "$(changes 1 2)" '[["count_capital"],["count_digit"]]'
	contains "$(campaign-db compare 1 2)" $'Functions gained:\n  count_capital in target.c'
	prints_nothing ls -A state/staging
}

@test "a host that forbids a new /proc has its campaigns measured all the same" {
	needs bwrap
	mkdir path
	executable path/bwrap <<<"[[ \$* != *--proc* ]] && exec $(command -v bwrap) \"\$@\""
	campaign_on 1
	expected=$(fuzz-measure --events t | jq -c '[.measured_edges, .measured_functions]')
	contains "$expected" ,4]
	same "$(PATH=$PWD/path:$PATH fuzz-measure --events t | jq -c '[.measured_edges, .measured_functions]')" "$expected"
}

@test "a running campaign is measured unasked and has metrics, and one whose target is gone is left alone" {
	campaign_on 1
	printf 'state: state\ntextfile: metrics\nbudget: {helpers: 1}\ntargets: {s: {command: [./steady]}}\n' >fuzzpipe.yaml
	build_steady
	prints_nothing fuzz-measure --events
	background fuzzctl run s >/dev/null
	eventually holds 2 '.state == "running" and .corpus_inputs > 1'
	fuzz-measure
	campaign-db metrics | promtool check metrics
	(($(campaign-db metrics | metric 'fuzz_measured_edges\{target="s",campaign_id="2"') > 0))
	holds 2 '.measured_edges > 0 and .measurements[0].measured_inputs > 0'
	holds 1 '.measured_at == null'
}

@test "a stripped target has edges and a warning, and a script is refused with the cure" {
	cp -r "$BUILT" bare && strip bare/*
	configure <<<"targets: {t: {command: [$PWD/bare/target, -runs=0], corpus: corpus}}"
	campaign_on 1
	run -0 fuzz-measure t
	contains "$output" 'build it with -g'
	holds 1 '.measured_edges > 0 and .total_functions < 9'

	executable bare/script <<<'exit 0'
	mv bare/script bare/target
	run -1 fuzz-measure t
	contains "$output" 'cannot measure campaign 1, of t' 'is a script'
	run -1 fuzz-measure 9
}

@test "counters that fuzz-cov cannot see are shown beside the edges, until it sees all" {
	clang -g -fsanitize=fuzzer,address -DEXTRA=64 -o unseen "$DATA/coverage/unseen.c"
	configure <<<"targets: {t: {command: [$PWD/unseen], corpus: corpus}}"
	background fuzzctl run t >/dev/null
	eventually holds 1 '.state == "running" and .corpus_inputs > 0'
	holds 1 'has("unseen_counters") and .unseen_counters == null'
	run -0 fuzz-measure t
	contains "$output" "t: cannot see 64 of the engine's counters"
	holds 1 '.unseen_counters == 64 and .measurements[0].unseen_counters == 64'
	contains "$(fuzzctl show 1)" "not counting 64 of the engine's counters"
	contains "$(campaign-db history t)" "/$(field 1 .total_edges)+64 "
	same "$(campaign-db metrics | metric 'fuzz_unseen_counters\{target="t",campaign_id="1"')" 64

	clang -g -fsanitize=fuzzer,address -o seen "$DATA/coverage/unseen.c"
	mv seen unseen
	run -0 fuzz-measure t
	same "$output" ''
	holds 1 '.unseen_counters == 0 and (.measurements | map(.unseen_counters)) == [64, 0]'
	never_prints "of the engine's counters" fuzzctl show 1
}

@test "a list of functions may come in parts, twice or late, and what is kept is bounded" {
	campaign_on 1
	campaign_on 1
	{ coverage 1 10 false a b && coverage 2 10 true b c; } | campaign-db ingest
	same "$(changes 1 2)" '[null,null]'
	{ coverage 2 10 false d && coverage 2 10 true b c && coverage 2 5 false late; } | campaign-db ingest
	same "$(changes 1 2)" '[["c","d"],["a"]]'
	holds 2 '.measured_edges == 10'

	jq -nc 'range(11; 300) | {event: "coverage", campaign_id: 2, time: todate, measured_edges: ., functions: [{function: "f\(.)"}]}' |
		campaign-db ingest
	holds 2 '.measurements | length == 200 and .[0].measured_edges == 5 and .[-1].measured_edges == 299'
	same "$(changes 1 2)" '[["f299"],["a","b"]]'

	sqlite3 state/fuzzpipe.db "CREATE TEMP TABLE one AS SELECT * FROM campaign WHERE id = 1; UPDATE one SET id = NULL;
		INSERT INTO campaign SELECT one.* FROM one, generate_series(1, 19)"
	for id in {3..21}; do coverage "$id" 400 false b; done | campaign-db ingest
	same "$(changes 1 2) $(changes 2 21)" '[null,null] [["b"],["f299"]]'
	same "$(sqlite3 state/fuzzpipe.db 'SELECT count(*) FROM function')" 2
}

@test "rounds are in a target's history, once each, with or without campaigns" {
	round() {
		jq -nc "{event: \"round\", time: ($2 | todate), target: \"t\", project: \"$1\", round_id: $2, commit: \"abc123\",
			run_seconds: 60, executions: $3, coverage_edges: 5, total_edges: 9, timeouts: null}"
	}
	{ round p 1 100 && round p 2 200 && round p 2 250 && round q 1 null; } | campaign-db ingest
	same "$(campaign-db history --json t | jq -cs 'map([.kind, .project, .round_id, .executions]) | sort')" \
		'[["round","p",1,100],["round","p",2,250],["round","q",1,null]]'
	run -0 campaign-db history t
	contains "${lines[1]}" '2 ' ' p ' ' 1m' ' 250 ' ' 5/9 ' abc123

	campaign_on 1
	same "$(campaign-db history --json --limit 1 t | jq -r .kind | xargs)" 'campaign round'
	run -1 campaign-db ingest <<<'{"event": "round", "target": "t"}'
	contains "$output" round_id
	run -1 campaign-db history other
}
