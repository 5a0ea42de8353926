#!/usr/bin/env bats
# What a fork worker prints just before it aborts is in its report, although it never flushes.
# shellcheck disable=SC2154 # background sets pid

load ../lib/triage

setup() {
	needs clang
	campaign_setup
	clang -g -O0 -fsanitize=fuzzer -o unflushed "$DATA/triage/unflushed.c"
}

teardown() {
	end_background
}

# fuzz PROGRAM HELPERS [VARIABLE]
fuzz() {
	configure <<-END
		budget: {helpers: $2}
		targets:
		  unflushed:
		    command: [$1, -fork=1, -ignore_crashes=1]
		    pattern: bad (.*)
		    env: {UBSAN_OPTIONS: symbolize=0, ${3-}}
	END
	background fuzzctl run unflushed --keep-going
}

# With no helpers, nobody takes the reports away. Sets $report.
a_report_is_kept() {
	report=$(cat state/campaigns/1/reports/crash-* 2>/dev/null)
}

counted_of_each() {
	campaign-db crashes --json | jq -es 'map(select(.unreplayed).bug_id) | group_by(.) | map(length >= 3) == [true, true]' >/dev/null
}

@test "two faults that only such a line tells apart are counted apart, without a replay" {
	fuzz ./unflushed 1
	PATIENCE=600 eventually counted_of_each
	fuzzctl stop 1
	wait "$pid" || true

	campaign-db crashes --json | jq -r 'select(.kept and .bug_id) | "\(.bug_id) \(.path)"' >kept
	while read -r id path; do
		echo "$id $(($(od -An -tu1 -j3 -N1 "$path") % 2))"
	done <kept | sort -u >pairs
	[[ $(xargs <pairs) == @(1 0 2 1|1 1 2 0) ]] || fail "bugs and faults: $(<pairs)"
}

@test "a program whose ASan is a shared library, as gcc's is, runs as any other" {
	echo 'int main(void) { return 0; }' >main.c
	echo 'const char *__asan_default_options(void) { return "detect_leaks=0"; }' >options.c
	gcc -fsanitize=address -o plain main.c
	gcc -fsanitize=address -o own-options main.c options.c
	executable script <<<'ASAN_OPTIONS=detect_leaks=0 ./plain && ./own-options && exec ./unflushed "$@"'
	fuzz ./script 0
	eventually a_report_is_kept
	contains "$report" 'bad ' 'deadly signal'
}

@test "a target's own LD_PRELOAD is left as it is, even an empty one" {
	fuzz ./unflushed 0 'LD_PRELOAD: ""'
	eventually a_report_is_kept
	contains "$report" 'deadly signal'
	lacks "$report" 'bad '
}

@test "where the library is missing or cannot be named, a campaign says so and goes on" {
	mkdir alone 'with blank'
	cp -r "$BUILD/bin" alone
	rm alone/bin/line-buffer.so
	cp -r "$BUILD/bin" 'with blank'
	run -1 alone/bin/fuzzctl run ./unflushed -- -fork=1
	contains "$output" "reports will lack unflushed output: cannot read $PWD/alone/bin/line-buffer.so" ' finding'
	run -1 'with blank/bin/fuzzctl' run ./unflushed -- -fork=1
	contains "$output" 'reports will lack unflushed output: LD_PRELOAD cannot name' ' finding'
	never_prints ld.so fuzzctl logs 1
	never_prints ld.so fuzzctl logs 2
}

@test "the sandbox shows the library in a folder that it otherwise hides" {
	cp -r "$BUILD/bin" "$HOME"
	mkdir out && mv unflushed out
	cd out
	run -1 "$HOME/bin/fuzzctl" run ./unflushed -- -fork=1
	contains "$(fuzzctl logs 1)" 'bad '
}
