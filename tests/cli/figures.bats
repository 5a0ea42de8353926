#!/usr/bin/env bats
# Edges and peak memory mean the same in each mode of the real engines, or are left out or marked.
# shellcheck disable=SC2016,SC2154 # jq's variables; background sets pid

load ../lib/campaign
load ../lib/browser

# Fork mode counts features as edges in 14, and not in 19. The toy has about four features for each edge.
setup_file() {
	needs clang-14 clang-19
	cd "$BATS_FILE_TMPDIR" || return
	mkdir corpus
	for version in 14 19; do
		"clang-$version" -O1 -g -fsanitize=fuzzer -o "steady$version" "$TOP/examples/toys/steady.c"
	done
	./steady14 -seed=1 -runs=100000 corpus 2>/dev/null
}

setup() {
	campaign_setup
	cp -r "$BATS_FILE_TMPDIR"/{steady14,steady19,corpus} .
}

teardown() {
	browser_down || true
	end_background
}

near() {
	"$@"
}

# total_edges PROGRAM
total_edges() {
	"$1" -runs=0 2>&1 | sed -n 's/.* PC tables (\([0-9]*\) PCs).*/\1/p' | grep .
}

# edges_in LOG: the count after its first, second and last status line, without repeats. "-" is for none.
edges_in() {
	local last
	grep -n '^#.* cov: ' "$1" | cut -d : -f 1 | sed -n '1p; 2p; $p' | while read -r last; do
		head -n "$last" "$1" | fuzzlog2prom | metric fuzz_coverage_edges | grep . || echo -
	done | uniq | xargs
}

# within TOTAL COUNT...: each is a number up to TOTAL, and the last is not 0.
within() {
	local count
	for count in "${@:2}"; do
		[[ $count =~ ^[0-9]+$ ]] && ((count <= $1)) || fail "$count edges, of $1" || return
	done
	(($# > 1 && count > 0))
}

# What 0.1.0 stored. Campaign 1 went on in fork mode from its third sample, and campaign 2 never forked.
open_release() {
	tar -xzf "$DATA/releases/0.1.0/stored.tar.gz" --no-same-owner --strip-components=2 --wildcards '*var/lib/fuzzpipe/*'
	mv fuzzpipe state
}

@test "in no mode of libFuzzer does fuzzlog2prom give more edges than the program has" {
	for version in 14 19; do
		program=./steady$version total=$(total_edges "$program")
		mkdir "merged$version" "empty$version"
		"$program" -seed=1 -runs=20000 2>plain
		"$program" -seed=1 -runs=20000 -use_value_profile=1 2>profile
		"$program" -seed=1 -runs=20000 -jobs=2 -workers=2 >jobs.log 2>&1
		"$program" -merge=1 "merged$version" corpus 2>merge
		TMPDIR=$PWD background setsid "$program" -seed=1 -fork=1 "empty$version" 2>unseeded
		"$program" -seed=1 -fork=1 -runs=1 -use_value_profile=1 corpus 2>"seeded$version"
		# A job's finds show only on the next job's line.
		eventually grep -q '^#[0-9]*: cov: [1-9].* job: ' unseeded
		kill -TERM -- "-$pid"
		wait "$pid" || true
		for log in plain profile jobs.log merge unseeded; do
			# shellcheck disable=SC2046 # a word for each count
			within "$total" $(edges_in $log) || fail "$version, $log"
		done
	done

	same "$(edges_in seeded19)" "$(./steady19 -runs=0 corpus 2>&1 | fuzzlog2prom | metric fuzz_coverage_edges)"
	(($(sed -n 's/^#[0-9]*: cov: \([0-9]*\) .*/\1/p' seeded14) > $(total_edges ./steady14)))
	same "$(edges_in seeded14)" -
	fuzzlog2prom --events seeded14 | jq -es 'last | .edges_caveat == "uncounted" and .features > 0 and .coverage_edges == null'
	# Who has missed the start cannot tell the two apart.
	grep '^#' seeded19 >late
	same "$(edges_in late)" -
}

@test "a reader that starts again knows whether fork mode counts edges, and distrusts a state of 0.1.0" {
	# status FEATURES JOB
	status() {
		echo "#${2}000: cov: 20 ft: $1 corp: $((4 + $2)) exec/s: 9 oom/timeout/crash: 0/0/0 time: ${2}s job: $2 dft_time: 0"
	}
	for case in '30|20' '20|'; do
		rm -f saved
		echo 'INFO: -fork=1: 5 seed inputs, starting to fuzz in /tmp/x' | fuzzlog2prom --state saved >/dev/null 2>&1
		status "${case%|*}" 1 | fuzzlog2prom --state saved >/dev/null
		cp saved "saved${case%|*}"
		status 40 2 | fuzzlog2prom --state saved >metrics
		same "$(metric fuzz_coverage_edges <metrics)" "${case#*|}"
		# The plateau alert goes by this.
		grep -q '^fuzz_last_find_timestamp_seconds ' metrics
	done
	jq -c 'del(.fuzzers[] | .merged, .seeds_kept, .cov_counts_edges, .edges_uncounted)' saved30 >released
	fuzzlog2prom --state released </dev/null >metrics
	same "$(metric 'fuzz_(coverage_edges|features) ' <metrics)" 30
}

@test "a campaign that keep-going leads into fork mode gains no edges by that, and compare invents none" {
	clang-14 -O1 -g -fsanitize=fuzzer -o asserts "$TOP/examples/toys/asserts.c"
	total=$(total_edges ./asserts)
	configure <<-END
		budget: {helpers: 0, policy: yield}
		targets:
		  asserts: {variants: {only: $PWD/asserts}, seeds: $TOP/examples/toys/seeds/asserts, keep-going: true, slice: 0}
	END
	background fuzzctl run asserts >ran
	eventually holds 1 '.attempts[-1].fork_workers == 1 and .edges_caveat == "uncounted"'
	contains "$(fuzzctl status 2>&1)" 'Fork mode gave no true count of edges'
	eventually grep -qs '^fuzz_features' metrics/*.prom
	eventually not grep -qs '^fuzz_coverage_edges' metrics/*.prom
	kill -TERM "$pid"
	wait "$pid" || (($? == 1))

	holds 1 '.attempts[0].fork_workers == 0 and .coverage_edges == null and .features > 0'
	holds 1 '.series[-1] | .coverage_edges == null and .edges_caveat == "uncounted" and .corpus_inputs > 0'
	# shellcheck disable=SC2046 # a word for each count
	within "$total" $(field 1 '.variants[0].new_edges // empty, (.series[].coverage_edges // empty)')
	never_prints '- edges' cat ran
	campaign-db compare 1 1 --json | jq -e '.differences.coverage_edges == null'
}

@test "AFL++ with two workers counts no more edges than its program has" {
	needs afl-clang-fast afl-fuzz
	AFL_QUIET=1 afl-clang-fast -O1 -fsanitize=fuzzer -o afl "$TOP/examples/toys/steady.c"
	configure <<<'budget: {helpers: 0, cpus: 2}'
	AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 background fuzzctl run ./afl --cpus 2
	eventually holds 1 '.coverage_edges > 0'
	kill -TERM "$pid"
	wait "$pid"
	holds 1 '.attempts[0].fork_workers == 2 and .edges_caveat == null'
	# shellcheck disable=SC2046 # a word for each count
	within "$(sed -n 's/^total_edges *: //p' state/campaigns/1/engine/*/fuzzer_stats | head -n 1)" \
		$(field 1 '.series[].coverage_edges // empty')
}

@test "what 0.1.0 stored from fork mode stays, and is marked" {
	open_release
	same "$(campaign-db list --json | jq -r '"\(.id):\(.coverage_edges):\(.edges_caveat)"' | xargs)" \
		'4:21:may_be_inflated 3:13:null 2:24:null 1:23:may_be_inflated'
	same "$(field 4 '.series[] | "\(.coverage_edges):\(.edges_caveat)"' | uniq | xargs)" '10:null 12:null 21:may_be_inflated'
	for question in list status 'history asserts' 'show 1'; do
		# shellcheck disable=SC2086 # its words
		contains "$(fuzzctl $question 2>&1)" ' 23? ' 'Edges with a ? were stored from fork mode'
	done
	same "$(fuzzctl list | wc -l)" 5
	never_prints '?' fuzzctl history steady
	contains "$(fuzzctl compare 4 4 | xargs)" 'coverage_edges 21? 21? 0?' 'the edges of campaign 4 were stored from fork mode'

	# A campaign that goes on after the upgrade loses the mark with its next true count, and its samples keep theirs.
	event='{"event": "status", "time": "2027-01-01T00:00:00Z", "target": "header", "campaign_id": 4, "attempt": 6}'
	jq -c '.executions = 999 | .coverage_edges = 13' <<<"$event" | campaign-db ingest
	holds 4 '.coverage_edges == 13 and .edges_caveat == null and .series[3].edges_caveat == "may_be_inflated"'
	# A peak counts even from a status that comes late.
	jq -c '.executions = 1 | .peak_rss_bytes = 300000000' <<<"$event" | campaign-db ingest
	holds 4 '.executions == 999 and .peak_rss_bytes == 300000000'
}

@test "so is what it stored from attempts that it has since pruned" {
	needs sqlite3
	open_release
	# Of nine attempts of 100 s, the first three and the last ran in one process. A sample is from the middle of each.
	sqlite3 -bail state/fuzzpipe.db "DELETE FROM attempt WHERE campaign_id = 1; DELETE FROM sample WHERE campaign_id = 1;
		INSERT INTO attempt (campaign_id, number, build_id, workers, started_at, ended_at)
		SELECT 1, value, 1, value IN (4, 7), value * 100000000, value * 100000000 + 99000000 FROM json_each('[1, 4, 7, 9]');
		INSERT INTO sample (campaign_id, number, time, run_time, coverage_edges)
		SELECT 1, value, value * 100000000 + 50000000, value, value FROM json_each('[1, 2, 3, 4, 5, 6, 7, 8, 9]')"
	same "$(field 1 '.series[] | select(.edges_caveat).coverage_edges' | xargs)" '4 5 6 7 8'
}

# The points of the chart of edges, for each of its curves.
drawn() {
	evaluate 'Chart.getChart(document.querySelector("canvas")).data.datasets.map(({ data }) => [...new Set(data.map(({ y }) => y))])'
}

# mebibytes LABEL: the value of that tile.
mebibytes() {
	text .tiles | grep -A 1 -x "$1" | sed -n 's/^\([0-9]*\)[.0-9]*.MiB.*/\1/p' | grep .
}

@test "the dashboard charts only true edges as such, and its peak of memory is never less than it has shown" {
	needs chromium chromedriver curl
	open_release
	background fuzzctl run ./steady14 -- -fork=1 corpus
	run_pid=$pid
	background fuzz-api --listen 127.0.0.1:0 2>api.log
	background chromedriver --port=0 >driver.log
	eventually grep -q 'listening on' api.log
	eventually grep -q 'successfully on port' driver.log
	site=$(grep -o 'http://127.0.0.1:[0-9]*' api.log)
	browser_up "$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' driver.log)" "$PWD"

	eventually holds 5 '.features > 0'
	visit "$site/#/campaigns/5"
	shown=$(eventually mebibytes Memory)
	eventually shows figure 'No line where fork mode gave no true count.'
	shows .tiles 'fork mode gave no true count'
	kill -TERM "$run_pid"
	wait "$run_pid"
	(($(eventually mebibytes 'Peak memory') >= shown))

	# Its engine reported 32 MiB before it went into fork mode.
	visit "$site/#/campaigns/1"
	eventually shows figure 'Dotted: stored from fork mode, and may be too high.'
	same "$(drawn)" '[[17,null],[null,23]]'
	shows .tiles '23?'
	same "$(mebibytes 'Peak memory')" 196

	visit "$site/#/compare/2/1"
	eventually shows tbody 'Peak memory'
	contains "$(text 'tbody tr' | tr '\t' ' ')" 'Edges 24 23? –' '196'
	same "$(drawn)" '[[24],[17,null],[null,23]]'
	prints_nothing complaints
}
