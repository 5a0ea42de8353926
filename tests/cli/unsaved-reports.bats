#!/usr/bin/env bats
# Sanitizers that the user has told to go on after a report.
# shellcheck disable=SC2154 # background sets pid

load ../lib/campaign

setup_file() {
	needs clang
	clang -g -fsanitize=fuzzer,undefined -o "$BATS_FILE_TMPDIR/toy" "$DATA/engines/undefined.c"
}

setup() {
	campaign_setup
	mkdir out
	cp "$BATS_FILE_TMPDIR/toy" out
	configure <<<$'sources: [{directory: out}]\nbudget: {cpus: 2, helpers: 0}'
}

teardown() {
	end_background
}

go_on() {
	printf '[ubsan]\nhalt_on_error = 0\n' >out/toy.options
}

@test "run and status say that a report was printed and no input was kept" {
	go_on
	run -0 fuzzctl run out/toy -- -runs=1000
	contains "$output" '0 findings saved, but' '1 sanitizer report was printed and no input was kept' halt_on_error=1
	contains "$(fuzzctl status)" '1 sanitizer report was printed and no input was kept' halt_on_error=1
	same "$(fuzzctl status --json | jq .unsaved_reports)" 1
}

@test "the reports of a live campaign are counted as it runs, and add up over its attempts" {
	background fuzzctl run toy --env UBSAN_OPTIONS=halt_on_error=0
	eventually holds 1 '.unsaved_reports == 1 and .state == "running"'
	contains "$(fuzzctl status)" 'no input was kept'
	fuzzctl pause 1
	fuzzctl resume 1
	eventually holds 1 '.unsaved_reports == 2'
	contains "$(fuzzctl status)" '2 sanitizer reports were printed'
}

@test "a report that was outlived is told of beside a later finding" {
	go_on
	run -1 fuzzctl run toy --env ABORT=1
	contains "$output" '1 finding saved, but' 'no input was kept'
}

@test "a report that ends the engine with an input is not counted, nor one that a fork parent passes on" {
	run -1 fuzzctl run toy
	lacks "$output" 'no input'
	run -1 fuzzctl run out/toy --for 20s -- -fork=1 -ignore_crashes=1 -runs=20
	contains "$(fuzzctl logs 2)" 'runtime error:'
	same "$(field 1 .unsaved_reports) $(field 2 .unsaved_reports)" '0 0'
	never_prints halt_on_error fuzzctl status
}

@test "in fork mode, which shows no report, the options themselves are pointed out" {
	go_on
	run -0 --separate-stderr fuzzctl run toy --cpus 2 --for 1s
	contains "$output" 'There may be more: UBSAN_OPTIONS lets the sanitizer go on'
	contains "$(fuzzctl status)" 'UBSAN_OPTIONS lets the sanitizer go on' halt_on_error=1
	run -1 fuzzctl run toy --env UBSAN_OPTIONS=halt_on_error=0:halt_on_error=1
	lacks "$output" 'go on'
	never_prints 'go on' fuzzctl status
}
