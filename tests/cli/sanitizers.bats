#!/usr/bin/env bats
# No sanitizer's report is lost: real builds, through engine, triage and replay.
# shellcheck disable=SC2154 # background sets pid

load ../lib/campaign
load ../lib/replay

setup() {
	campaign_setup
	unset RUST_BACKTRACE
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
}

teardown() {
	end_background
}

bug_titles() {
	campaign-db bugs --json | jq -r .title
}

has_bug() {
	[[ -n $(bug_titles 2>/dev/null) ]]
}

# fuzzes_to PROGRAM FAULT TITLE-PART...: a run of the program finds that one bug.
fuzzes_to() {
	rm -rf state
	configure <<<'budget: {helpers: 1}'
	background fuzzctl run "./$1" --env "ANY_BYTE=$2" --retries 0
	PATIENCE=240 eventually has_bug
	kill "$pid" || true
	wait "$pid" || true
	same "$(bug_titles | wc -l)" 1 && contains "$(bug_titles)" "${@:3}"
}

@test "a build in which UBSan could go on fails the run, alone or with ASan" {
	configure <<<'budget: {helpers: 1}'
	for sanitizers in undefined address,undefined; do
		rm -rf state
		build_faults "ubsan-${#sanitizers}" clang -fsanitize=fuzzer,$sanitizers
		run -1 env -u UBSAN_OPTIONS fuzzctl run "./ubsan-${#sanitizers}" --env ANY_BYTE=overflow --retries 0
		contains "$(bug_titles)" 'undefined behaviour' 'in scale'
	done
}

@test "so do MSan and TSan under libFuzzer" {
	build_faults msan clang -fsanitize=fuzzer,memory -fsanitize-recover=memory
	fuzzes_to msan garbage uninitialized 'in branch_on_garbage'
	build_faults tsan clang -fsanitize=fuzzer,thread
	fuzzes_to tsan race 'data race' count_up
}

@test "under AFL++, a report of UBSan, MSan or TSan is a crash" {
	build_faults ubsan-afl afl-clang-fast -DPLAIN -fsanitize=undefined
	fuzzes_to ubsan-afl overflow 'undefined behaviour' 'in scale'
	build_faults msan-afl afl-clang-fast -DPLAIN -fsanitize=memory -fsanitize-recover=memory
	fuzzes_to msan-afl garbage uninitialized 'in branch_on_garbage'
	build_faults tsan-afl afl-clang-fast -DPLAIN -fsanitize=thread
	fuzzes_to tsan-afl race 'data race' count_up
}

@test "an AFL++ replay fails where the engine would, and names the function" {
	build_faults asan-afl afl-clang-fast -DPLAIN -fsanitize=address
	configure <<-END
		targets:
		  usual: {engine: aflpp, command: [./asan-afl], env: {ASAN_OPTIONS: "abort_on_error=1:symbolize=0"}}
		  strict: {engine: aflpp, command: [./asan-afl], env: {ASAN_OPTIONS: "detect_leaks=1:allocator_may_return_null=0"}}
	END
	same "$(title_of leak usual) $(title_of huge usual)" 'not_reproduced not_reproduced'
	contains "$(title_of read usual)" 'in read_header'
	contains "$(title_of say usual)" 'in say_and_abort'
	contains "$(title_of leak strict)" 'in leak'
	contains "$(title_of huge strict)" 'in ask_too_much'
}

@test "the user's options win, from env and from .options" {
	mkdir out
	build_faults ubsan clang -fsanitize=fuzzer,undefined
	cp ubsan out/by-file
	printf '[ubsan]\nhalt_on_error = 0\n' >out/by-file.options
	configure <<-END
		sources: [{directory: out}]
		targets: {plain: {command: [./ubsan]}, by-env: {command: [./ubsan], env: {UBSAN_OPTIONS: halt_on_error=0}}}
	END
	contains "$(title_of overflow plain)" 'in scale'
	same "$(title_of overflow by-file) $(title_of overflow by-env)" 'not_reproduced not_reproduced'
	same "$(UBSAN_OPTIONS=halt_on_error=0 bare_title_of overflow -- ./ubsan)" not_reproduced
}

@test "a bare replay, a merge, a replayer and the printed command stop at the report too" {
	build_faults ubsan clang -fsanitize=fuzzer,undefined
	build_faults plain-ubsan clang -DPLAIN -fsanitize=undefined
	configure <<<'targets: {t: {command: [./ubsan]}, other: {engine: command, command: [./ubsan], replayer: [./plain-ubsan]}}'
	contains "$(bare_title_of overflow -- env ./ubsan)" 'in scale'
	contains "$(title_of overflow other)" 'in scale'

	run ! env -u UBSAN_OPTIONS sh -c "$(fuzz-exec --print t)"
	contains "$output" 'runtime error' '#0 '
	contains "$(fuzz-exec --print other)" UBSAN_OPTIONS=halt_on_error=1
	never_prints TSAN_OPTIONS fuzz-exec --print other

	mkdir inputs && cp input inputs/bad && printf fine >inputs/good
	fuzz-exec --merge kept --failures failed t inputs
	same "$(cat kept/*) $(cat failed/*)" 'fine overflow'
}
