#!/usr/bin/env bats
# fuzz-trace: a replay's output and status, the stacks of silent crashes, and the reports of fork mode.
# Hangs are in fuzz-trace-hangs.bats.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and the inner shell expands its own words

load ../lib/common

setup() {
	enter_scratch
}

teardown() {
	end_background
}

# The functions and files of the frames in crashes.c, innermost first.
own_frames() {
	sed -nE 's|^    #[0-9]+ 0x[0-9a-f]+ in (\S+) .*/crashes\.c:.*|\1|p' | xargs
}

is_gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

@test "replay copies every byte of both streams, and passes input and descriptors through" {
	head -c 300000 /dev/urandom >input
	fuzz-trace replay -- sh -c 'cat; cat input >&2; echo verdict >&4' <input >output 4>other
	cmp output <(cat input input)
	same "$(<other)" verdict
}

@test "replay exits as a shell would" {
	run -3 fuzz-trace replay -- sh -c 'exit 3'
	run -137 fuzz-trace replay -- sh -c 'kill -KILL $$'
	run -127 fuzz-trace replay -- ./missing
	same "$output" 'fuzz-trace: cannot run ./missing: No such file or directory'
	touch plain
	run -126 fuzz-trace replay -- ./plain
	run -125 sh -c 'fuzz-trace replay -- yes >/dev/full'
	contains "$output" 'cannot write the output'
}

@test "bad usage is refused" {
	for words in '' replay 'replay --' 'replay true' 'workers -- true' 'workers reports' 'other -- true'; do
		# shellcheck disable=SC2086 # several words
		run -2 fuzz-trace $words
		contains "$output" "see 'fuzz-trace --help'"
	done
}

@test "replay passes SIGTERM on, and leaves nothing running" {
	background fuzz-trace replay -- sh -c 'trap "exit 9" TERM; setsid sleep 1000 & echo $! >left; wait'
	eventually test -s left
	kill -TERM "$pid"
	wait "$pid" || status=$?
	same "$status" 9
	is_gone "$(<left)"

	background fuzz-trace replay -- sh -c 'echo $$ >child; exec sleep 1000'
	eventually test -s child
	kill -KILL "$pid"
	eventually is_gone "$(<child)"
}

@test "a sanitizer's report has no colours and no second stack, and a leak is found" {
	needs clang
	clang -g -fsanitize=address -o crashes "$DATA/trace/crashes.c"
	ASAN_OPTIONS=abort_on_error=1 run -134 fuzz-trace replay -- ./crashes < <(printf store)
	contains "$output" 'read store' 'AddressSanitizer: SEGV'
	lacks "$output" $'\e'
	lacks "$output" fuzz-trace:

	printf leak >input
	run -99 fuzz-trace replay -- ./crashes <input
	contains "$output" 'detected memory leaks'
}

@test "a crash that prints no stack gets one, however it was built" {
	needs clang clang-19 afl-clang-fast
	for compile in 'gcc -O2' 'clang -O0 -no-pie' 'clang-19 -O2' 'afl-clang-fast'; do
		AFL_QUIET=1 $compile -g -o crashes "$DATA/trace/crashes.c"
		while read -r name signal frames; do
			printf %s "$name" >input
			run "-$((128 + $(kill -l "$signal")))" fuzz-trace replay -- ./crashes <input
			same "$(grep -c "^read $name" <<<"$output")" 1
			contains "$output" "fuzz-trace: signal $signal in:"
			same "$compile: $(own_frames <<<"$output")" "$compile: $frames"
		done <<-END
			store SEGV store main
			bad_call SEGV bad_call main
			in_library SEGV in_library main
			in_thread SEGV in_thread
			asserts ABRT asserts main
		END

		printf recurse >input
		run -139 fuzz-trace replay -- ./crashes <input
		same "$(grep -c ' in recurse ' <<<"$output")" 256
	done
}

@test "the stack is that of the target, below a shell and a wrapper, and the second run writes nothing" {
	gcc -g -o crashes "$DATA/trace/crashes.c"
	printf harmless >first
	printf store >second
	run -139 fuzz-trace replay -- timeout 1h sh -c 'echo once >&4; for input; do ./crashes <"$input" || exit; done' \
		sh first second 4>other
	same "$(own_frames <<<"$output")" 'store main'
	same "$(<other)" once
}

@test "debug information is found in a file beside the program" {
	gcc -g -o crashes "$DATA/trace/crashes.c"
	objcopy --only-keep-debug crashes crashes.debug
	objcopy --strip-all --add-gnu-debuglink=crashes.debug crashes
	printf store >input
	run -139 fuzz-trace replay -- ./crashes <input
	same "$(own_frames <<<"$output")" 'store main'
}

@test "no stack is made up for a status that only looks like a crash, or a crash that does not come again" {
	run -139 fuzz-trace replay -- sh -c 'exit 139'
	same "$output" ''
	run -139 fuzz-trace replay -- sh -c 'test -e ran || { touch ran; kill -SEGV $$; }'
	same "$output" ''
}

@test "SIGWINCH ends a second run that hangs, and the first one's status stands" {
	background fuzz-trace replay -- sh -c 'test -e ran || { touch ran; kill -SEGV $$; }; echo $$ >again; exec sleep 1000' >output
	eventually test -s again
	kill -WINCH "$pid"
	wait "$pid" || status=$?
	same "$status $(<output)" '139 '
	is_gone "$(<again)"
}

@test "workers keeps each artifact's own report" {
	needs clang clang-19
	# A stalled watcher comes too late for some logs, so three quarters may take a while.
	enough() {
		local kept
		kept=$(find "$1/reports" -name 'crash-*' ! -name '*.tmp' 2>/dev/null | wc -l)
		((kept >= 20 && kept * 4 >= $(find "$1" -maxdepth 1 -name 'crash-*' | wc -l) * 3))
	}
	for compiler in clang clang-19; do
		mkdir -p "$compiler"/{tmp,corpus}
		"$compiler" -g -fsanitize=fuzzer,address -o shallow "$DATA/trace/shallow.c"
		TMPDIR=$PWD/$compiler/tmp ASAN_OPTIONS=symbolize=0 background fuzz-trace workers "$compiler/reports" -- \
			./shallow -fork=2 -ignore_crashes=1 -artifact_prefix="$compiler/" "$compiler/corpus" 2>log
		PATIENCE=300 eventually enough "$compiler"
		same "$(<"/proc/$pid/comm")" shallow
		watcher=$(pgrep -P "$pid" -x fuzz-trace)
		kill -USR1 "$pid" # lets the workers finish
		wait "$pid" || true
		eventually is_gone "$watcher"

		same "$(stat -c %a "$compiler/reports")" 777
		for report in "$compiler"/reports/*; do
			artifact=$compiler/${report##*/}
			same "$(stat -c %a "$report")" 644
			contains "$(<"$report")" "to $artifact" heap-buffer-overflow "an input of $(stat -c %s "$artifact") bytes"
		done
	done
}

@test "workers keeps an artifact from being written again, where a stop would leave it empty" {
	needs clang setpriv
	local unprivileged=() artifact written
	((EUID != 0)) || unprivileged=(setpriv --bounding-set=-all --inh-caps=-all)
	crashes() { grep -c ERROR: log; }
	has_crashed() { (($(crashes) >= $1)); }
	is_read_only() { [[ -e $1 && $(stat -c %A "$1") != *w* ]]; }
	mkdir tmp corpus
	clang -g -fno-pie -no-pie -fsanitize=fuzzer,address -o shallow "$DATA/triage/shallow.c"
	printf AAAB >corpus/input
	artifact=crash-$(sha1sum <corpus/input | cut -c1-40)
	SECOND=$PWD/gate TMPDIR=$PWD/tmp ASAN_OPTIONS=symbolize=0 background "${unprivileged[@]}" \
		fuzz-trace workers reports -- ./shallow -fork=1 -ignore_crashes=1 corpus 2>log
	eventually grep -q 'starting to fuzz' log

	# From now on each job fails on the one input of the corpus. One may have its artifact open already.
	touch gate
	eventually is_read_only "$artifact"
	eventually has_crashed $(($(crashes) + 2))
	written=$(stat -c %y "$artifact")
	eventually has_crashed $(($(crashes) + 3))
	kill -USR1 "$pid"
	wait "$pid" || true
	same "$(stat -c %y "$artifact") $(<"$artifact")" "$written AAAB"
}

@test "workers bounds a report, writes it once, and takes no odd name" {
	mkdir tmp
	# As libFuzzer does, but it waits until the watcher has the log open.
	cat >engine <<-'END'
		folder=$TMPDIR/libFuzzerTemp.FuzzWithFork$$.dir
		mkdir "$folder"
		watcher=$(pgrep -P $$ -x fuzz-trace)
		opened() { ls -l "/proc/$watcher/fd" 2>/dev/null | grep -q '[.]log'; }
		job() {
			{
				until opened; do sleep 0.01; done
				seq 200000
				echo "artifact_prefix='./'; Test unit written to $1"
			} >"$folder/1.log"
			rm "$folder/1.log"
			while opened; do sleep 0.01; done
		}
		job ./crash-1
		rm reports/crash-1
		for path in ./crash-1 ./slow-unit-2 ./.. ./.hidden './a b' ./ ../../crash-3; do job "$path"; done
		exit 7
	END
	TMPDIR=$PWD/tmp run -7 timeout 5m fuzz-trace workers reports -- sh engine
	same "$(ls -A reports)" crash-3
	(($(stat -c %s reports/crash-3) <= 65536))
	contains "$(tail -n 2 reports/crash-3)" 200000 crash-3
}

@test "workers runs the command even if it can neither watch nor write" {
	TMPDIR=$PWD/missing run -5 fuzz-trace workers /proc/reports -- sh -c 'echo ran; exit 5'
	same "$output" ran
}
