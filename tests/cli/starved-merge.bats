#!/usr/bin/env bats
# A merge whose target the host keeps from running. tests/system/starved-corpus.bats has one under a CPU quota.
# A sleep here is the stall, and waits for nothing.
# shellcheck disable=SC2154 # background sets pid

load ../lib/campaign
load ../lib/corpus

LIVE=state/corpus/t/live

setup() {
	campaign_setup
	needs pgrep
}

teardown() {
	end_background
}

# build BYTE: a target that stops itself at each input that starts with the byte.
build() {
	clang -O0 -fsanitize=fuzzer -DSTALL="$1" -o fuzzer "$DATA/corpus/laborious.c"
	configure <<<'targets: {t: {command: [./fuzzer, -timeout=1]}}'
}

# Lets the target go on each time that it has stopped, the first time only after its timeout.
stall_once() {
	local stopped
	while sleep 0.1; do
		stopped=$(pgrep -r T -f "^$PWD/fuzzer") || continue
		[[ -e stalls ]] || sleep 2.2
		echo >>stalls
		thaw "$stopped"
	done
}

# Stops all that has the target in its command line. Succeeds once none of those runs.
freeze() {
	local one
	for one in $(pgrep -f "$PWD/fuzzer"); do kill -STOP "$one" 2>/dev/null || true; done
	not pgrep -r R,S,D -f "$PWD/fuzzer"
}

@test "a stalled input that the corpus has already is no finding, and a real hang still is" {
	build "'b'"
	inputs $LIVE b1 && inputs offer a1
	background stall_once
	run -0 fuzzctl corpus import t offer
	same "$output, $(findings), $(contents $LIVE)" 'Imported 1 of 1 input into t, , a1 b1'
	(($(wc -l <stalls) >= 2))

	rm $LIVE/b1 && inputs more h1
	fuzzctl corpus import t more
	same "$(findings)" timeout:h1
}

@test "a stall on the empty input is no broken target" {
	build 0
	inputs offer a1 a22
	background stall_once
	run -0 fuzzctl corpus import t offer
	same "$output, $(findings)" 'Imported 1 of 2 inputs into t, '
	(($(wc -l <stalls) >= 2))
}

@test "afl-cmin, which drops what is slow, is run again after a stall" {
	needs afl-cmin afl-clang-fast
	# AFL++ ignores no_sanitize, and would take the rounds of a loop that ends by the clock for coverage.
	echo 'fun: compute' >uninstrumented
	AFL_LLVM_DENYLIST=uninstrumented AFL_QUIET=1 afl-clang-fast -O0 -fsanitize=fuzzer -o fuzzer "$DATA/corpus/laborious.c"
	configure <<<'targets: {t: {command: [./fuzzer], engine: aflpp}}'
	inputs offer a1 a22 l1 l22 l333 l4444
	background fuzz-exec --merge kept t offer >log
	eventually grep -q 'Running: afl-cmin' log
	eventually freeze
	sleep 3.5
	for one in $(pgrep -f "$PWD/fuzzer"); do thaw "$one"; done
	wait "$pid"
	same "$(grep -c 'Running: afl-cmin' log), $(contents kept)" '2, a1 l1'
}

@test "a merge that is over at once does not pass for starved" {
	needs afl-clang-fast
	build_initial fuzzer afl-clang-fast
	# Its output brings the first look at it, and it ends before the second, a tenth of a second later.
	mkdir quick
	executable quick/afl-cmin <<<"echo begun; timeout 0.05 sh -c 'while :; do :; done'; exit 0"
	configure <<<'targets: {t: {command: [./fuzzer], engine: aflpp, engine-path: quick, sandbox: false}}'
	inputs offer a1
	fuzz-exec --merge kept t offer >log
	same "$(grep -c 'Running: afl-cmin' log), $(names kept)" '1, '
}

@test "a target that is broken gets one sentence" {
	executable broken <<<'seq 100; echo "error: no licence"; exit 1'
	configure <<<'targets: {t: {command: [./broken], engine: libfuzzer}}'
	inputs offer a1
	run -1 fuzzctl corpus import t offer
	same "$output" 'fuzzctl: t: the merge failed, so nothing is changed: t did not get as far as the input: error: no licence'
}
