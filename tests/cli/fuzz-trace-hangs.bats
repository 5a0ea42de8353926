#!/usr/bin/env bats
# fuzz-trace names the function that holds the loop, whatever it calls and however it was built.
# shellcheck disable=SC2154,SC2016 # background sets pid, and the inner shell expands its own words

load ../lib/common

setup() {
	enter_scratch
}

teardown() {
	end_background
}

# threads_below PID: a line with the state and the CPU ticks of each.
threads_below() {
	local child
	for child in $(pgrep -P "$1"); do
		sed 's/.*) //' "/proc/$child"/task/*/stat 2>/dev/null | awk '{ print $1, $12 + $13 }'
		threads_below "$child"
	done
}

# has_gone_on TICKS: whether the replayed command sleeps, or has computed for a while since it had used so many.
has_gone_on() {
	threads_below "$pid" | awk -v before="$1" '{ awake += $1 != "S"; ticks += $2 } END { exit awake && ticks < before + 5 }'
}

# call_hung COMMAND...: replays it on ./input, calls it hung once it has begun, and sets $status and $output.
call_hung() {
	rm -f printed
	background fuzz-trace replay -- "$@" <input >printed
	eventually grep -qs begun printed
	# A sample from before the loop would put the hang in the loop's caller.
	eventually has_gone_on "$(threads_below "$pid" | awk '{ ticks += $2 } END { print ticks + 0 }')"
	kill -WINCH "$pid"
	status=0
	wait "$pid" || status=$?
	output=$(grep -v '^[0-9]*$' printed)
}

# The deepest function of the test's own sources.
place() {
	sed -nE 's|^    #[0-9]+ 0x[0-9a-f]+ in (.+) /.*/data/trace/.*|\1|p' <<<"$output" | head -n 1
}

# hangs_in FUNCTION...: ./hangs is found to hang in each, when the input names it.
hangs_in() {
	local function
	for function in "$@"; do
		printf %s "$function" >input
		call_hung ./hangs input
		same "$status $(place)" "124 $function" || fail "$output" || return
	done
}

build() {
	needs "$1"
	AFL_QUIET=1 "$@" -g -o hangs "$DATA/trace/hangs.c"
}

@test "a busy loop is found at -O2 with ASan, whatever it calls" {
	build clang -O2 -fsanitize=fuzzer,address
	hangs_in tight slow_callee inlined_callee inlined_loop library_callee printing forking spinning_worker parse_list
	# The loop is in the fourth list, and not in those that it parses.
	same "$(grep -c ' in parse_list ' <<<"$output")" 4
	contains "$output" 'fuzz-trace: hung in:' ' in fuzzer::Fuzzer::ExecuteCallback(unsigned char const*, unsigned long) ('
}

# bats test_tags=slow
@test "other builds give the same places" {
	for flags in 'clang -O0 -fsanitize=fuzzer,address' 'clang-19 -O2 -fsanitize=fuzzer' 'gcc -O2 -no-pie -DWITH_MAIN' \
		'afl-clang-fast -DWITH_MAIN'; do
		# shellcheck disable=SC2086 # several words
		build $flags
		hangs_in slow_callee inlined_callee inlined_loop
	done
}

@test "gcc's build gives the same place for an inlined loop" {
	build gcc -O2 -no-pie -DWITH_MAIN
	hangs_in inlined_loop
}

@test "an inlined loop is not counted to its caller for an instruction that they share" {
	needs clang clang-19
	clang-19 -g -O2 -fsanitize=fuzzer,undefined -o number "$DATA/trace/number.c"
	printf 12e >input
	call_hung ./number input
	same "$status $(place)" '124 parse_number'

	clang -g -O1 -fsanitize=fuzzer,undefined -o blanks "$DATA/trace/blanks.c"
	printf ' \t' >input
	call_hung ./blanks input
	same "$status $(place)" '124 skip_blanks'
}

@test "a hang that sleeps is found, and not in libFuzzer's own thread" {
	build clang-19 -O1 -fsanitize=fuzzer,address
	hangs_in sleeping_callee deadlock waking_worker
}

@test "a loop that catches what its callee throws is found, in a shared library too" {
	needs clang++
	clang++ -g -O2 -shared -fPIC -o libretry.so "$DATA/trace/retry.cc"
	clang++ -o retry "$PWD/libretry.so"
	touch input
	call_hung ./retry
	same "$status $(place)" '124 codec::Reader::retry(char const*) const'
}

@test "a loop is found in Rust, under both manglings" {
	needs /usr/bin/rustc
	touch input
	for flags in -Copt-level=0 '-O -Csymbol-mangling-version=v0'; do
		# shellcheck disable=SC2086 # several words
		/usr/bin/rustc -g $flags -o spin "$DATA/trace/spin.rs"
		call_hung ./spin
		same "$status $(place | tr -d '<>')" '124 spin::Reader::skip'
	done
}

@test "a loop is found in Go" {
	needs go
	go build -o spin "$DATA/trace/spin.go"
	touch input
	call_hung ./spin
	same "$status $(place)" '124 main.skip'
}

@test "a stripped program gives the same offsets in each run, and others for another loop" {
	build gcc -O1 -s -DWITH_MAIN
	offsets() {
		printf %s "$1" >input
		call_hung ./hangs
		grep -o 'hangs+0x[0-9a-f]*' <<<"$output" | xargs >"$2"
	}
	offsets slow_callee first
	offsets slow_callee second
	offsets parse_list other
	contains "$(<first)" hangs+0x
	cmp first second
	run -1 cmp -s first other
}

@test "the target is found below a shell, in a pipeline, and in a sandbox with or without a fuzz-trace of its own" {
	needs bwrap
	build gcc -DWITH_MAIN
	printf deadlock >input
	call_hung sh -c './hangs <input >/dev/stderr | cat; exit'
	same "$status $(place)" '124 deadlock'

	printf slow_callee >input
	sandbox=(bwrap --unshare-all --cap-drop ALL --ro-bind / / --proc /proc --dev /dev --tmpfs /mnt --ro-bind hangs /mnt/hangs)
	call_hung "${sandbox[@]}" /mnt/hangs
	same "$status $(place)" '124 slow_callee'
	call_hung "${sandbox[@]}" fuzz-trace replay -- /mnt/hangs
	same "$status $(place) $(grep -c '^fuzz-trace:' <<<"$output")" '124 slow_callee 1'
}

@test "the process that was watched is let go unharmed, and takes its SIGTERM" {
	touch input
	call_hung sh -c 'trap "touch told; exit" TERM; echo begun; while :; do :; done'
	same "$status" 124
	[[ -e told ]]
}

@test "a run that was only slow ends as it would have, with its check for leaks" {
	build clang -fsanitize=fuzzer,address
	printf slow >input
	call_hung ./hangs input
	same "$status" 0
	contains "$output" 'Executed input'
	lacks "$output" fuzz-trace:
}

@test "a hang that cannot be traced is killed all the same, and a line says why" {
	needs strace
	build gcc -DWITH_MAIN
	printf tight >input
	call_hung strace -o /dev/null ./hangs
	same "$status" 124
	contains "$output" 'fuzz-trace: no stack of the hang: cannot trace process' 'Operation not permitted'
}

@test "a hang in an interpreter goes by its target, since its frames are the same for all" {
	needs perl
	touch input
	call_hung perl -e 'print "begun\n"; 1 while 1'
	contains "$output" ' in Perl_runops_'
	for target in one two; do fuzz-triage signature --target $target - <<<"$output"; done >signed
	same "$(cut -f 3 signed | xargs) $(cut -f 1 signed | sort -u | wc -l)" 'timeout (one) timeout (two) 2'
}
