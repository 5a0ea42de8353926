#!/usr/bin/env bats
# The demo and the other tests rely on how the examples fail.
# shellcheck disable=SC2154

load ../lib/common

setup() {
	enter_scratch
	unset ASAN_OPTIONS MODULES FUZZ_HINT
	mkdir corpus crash
}

teardown() {
	end_background
}

# fuzz BINARY OPTION...
fuzz() {
	"$EXAMPLES/$1" -seed=1 -max_total_time=60 -max_len=32 -artifact_prefix=crash/ "${@:2}" corpus
}

# finds TOY KIND TEXT OPTION...
finds() {
	fuzz-corpus seed corpus "$EXAMPLES/toys/$1_seed_corpus.zip"
	run ! fuzz "toys/$1" "${@:4}"
	contains "$output" "$3"
	same "$(crashwatch --once crash | jq -r .kind)" "$2"
}

@test "overflow overflows the heap" {
	finds overflow crash heap-buffer-overflow -dict="$EXAMPLES/toys/overflow.dict"
}

@test "leak leaks" {
	finds leak leak "detected memory leaks"
}

@test "hang times out" {
	finds hang timeout "libFuzzer: timeout" -timeout=1
}

@test "asserts fails either of two asserts" {
	finds asserts crash Assertion
	printf T24:00 >hour
	printf T00:60 >minute
	run -77 "$EXAMPLES/toys/asserts" hour
	contains "$output" "hour < 24"
	run -77 "$EXAMPLES/toys/asserts" minute
	contains "$output" "minute < 60"
}

@test "steady fails only on its password" {
	run -0 fuzz toys/steady -runs=300000
	printf 'open sesame' >corpus/password
	run -77 fuzz toys/steady
	cmp corpus/password crash/crash-*
}

@test "script finds a mismatch" {
	FUZZ=script run -77 fuzz compose/fuzzer
	contains "$output" $'Script evaluation failed\nModule: ' "Assertion \`false' failed"
}

@test "address_parse finds a mismatch, and prints it in the other form" {
	FUZZ=address_parse run -77 fuzz compose/fuzzer
	contains "$output" "MISMATCH DETECTED between " "Assertion \`false' failed"
}

@test "MODULES chooses the modules, and an unknown one aborts" {
	printf tally:compute/12- >input
	FUZZ=script MODULES=ALPHA,BETA run -77 "$EXAMPLES/compose/fuzzer" input
	FUZZ=script MODULES=BETA,GAMMA run -0 "$EXAMPLES/compose/fuzzer" input
	FUZZ=script MODULES=DELTA run -134 "$EXAMPLES/compose/fuzzer" input
	contains "$output" "ERROR: Module 'DELTA'"
}

@test "roundtrip runs in fork mode until it is given the hint" {
	FUZZ=roundtrip FUZZ_HINT=$PWD/hint TMPDIR=$PWD \
		background "$EXAMPLES/compose/fuzzer" -seed=1 -fork=1 -artifact_prefix=crash/ corpus 2>log
	eventually grep -q ' job: 1 ' log
	same "$(ls crash)" ""
	printf 'open sesame' >hint
	eventually grep -q 'INFO: exiting: 77' log
	cmp hint crash/crash-*
}
