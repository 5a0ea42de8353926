#!/usr/bin/env bats
# A replay sees what the engine saw: fuzz-triage, fuzz-exec and fuzz-trace together, on real targets.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and background sets pid; scripts for other shells

load ../lib/campaign
load ../lib/replay

setup() {
	campaign_setup
	build_faults faults clang -fsanitize=fuzzer,address
	build_faults plain clang -DPLAIN
	configure <<-END
		targets:
		  t: {command: [./faults]}
		  other: {engine: command, command: [./plain], replayer: [./plain]}
	END
}

teardown() {
	end_background
	[[ -z ${shared-} ]] || rm -rf "$shared"
}

report() {
	jq -r .report event
}

@test "output that the target never flushed is kept, and stays as it was printed" {
	for target in t other; do
		contains "$(title_of say $target)" 'in say_and_abort'
		contains "$(report)" $'never flushed\n'
		never_prints $'\e' report
	done
	contains "$(bare_title_of say -- ./faults)" 'in say_and_abort'
	contains "$(report)" $'never flushed\n'

	executable plain <<<'printf "a\001b\n"; exit 3'
	bare_title_of any -- env fuzz-exec other
	contains "$(report)" $'a\001b'
}

@test "close_fd_mask is off, from flags, .options or a script" {
	mkdir out && cp faults out/by-file
	printf '[libfuzzer]\nclose_fd_mask = 3\n' >out/by-file.options
	executable script <<<"exec $PWD/faults -close_fd_mask=3 \"\$@\""
	configure <<-END
		sources: [{directory: out}]
		targets: {by-flag: {command: [./faults, -close_fd_mask=2]}, by-script: {command: [./script]}}
	END
	for target in by-file by-flag by-script; do
		contains "$(title_of first $target)" 'assertion: ' '"first"'
		contains "$(title_of second $target)" 'assertion: ' '"second"'
	done
	run ! sh -c "$(fuzz-exec --print by-file)"
	contains "$output" Assertion
}

@test "a hang has its place, whoever keeps the time" {
	configure <<<'targets: {t: {command: [./faults, -timeout=1]}}'
	contains "$(title_of rows t)" timeout 'in wait_for_rows'
	rows=$(jq -r .signature event)
	contains "$(title_of columns t)" timeout 'in wait_for_columns'
	[[ $(jq -r .signature event) != "$rows" ]]

	for command in ./faults 'fuzz-exec --budget 1h t'; do
		# shellcheck disable=SC2086 # its words
		contains "$(bare_title_of rows --budget 1s -- $command)" 'in wait_for_rows'
		same "$(jq -r .signature event)" "$rows"
	done
	echo "$rows" >known
	title_by fuzz-triage replay --known known input -- fuzz-exec t
	same "$(jq -r '"\(.verdict) \(.runs)"' event)" 'reproducible 1'
}

@test "a command that hangs is told to end before it is killed" {
	bare_title_of any --budget 500ms -- sh -c 'trap "touch told; exit" TERM; tail -f /dev/null & wait'
	same "$(jq -r .kind event)" timeout
	[[ -e told ]]
}

@test "two segfaults of a plain AFL++ build are two bugs, with their functions" {
	build_faults afl afl-clang-fast -DPLAIN
	configure <<<'targets: {t: {engine: aflpp, command: [./afl]}}'
	contains "$(title_of read t)" 'in read_header'
	first=$(jq -r .signature event)
	contains "$(title_of write t)" 'in write_body'
	[[ $(jq -r .signature event) != "$first" ]]
}

@test "libFuzzer's start-up is not charged to the input" {
	configure <<-END
		budget: {helpers: 1}
		targets: {t: {command: [./faults, -timeout=1], env: {START_UP: 2, ANY_BYTE: first}}}
	END
	run -1 fuzzctl run t --retries 0
	# A stall leaves a replay with so short a timeout without a verdict.
	eventually fuzzctl triage
	contains "$(campaign-db bugs --json | jq -rs '.[0].title')" 'assertion: '
	contains "$(START_UP=2 bare_title_of first --budget 1s -- ./faults)" 'assertion: '
}

@test "nor is that of a replayer, which an empty input shows" {
	export START_UP=2
	contains "$(title_of first --budget 1500ms other)" 'assertion: '
	same "$(title_of fine --budget 1500ms other)" not_reproduced
	contains "$(title_of rows --budget 1500ms other)" timeout 'in wait_for_rows'
	contains "$(report)" $'\nfuzz-exec: starting again'
}

@test "a target that never finishes its start-up has not run the input" {
	printf first >input
	START_UP=3600 run -125 fuzz-exec --budget 250ms t input
	contains "$output" 't did not get as far as the input: it was still starting'
}

@test "a target's own status is never taken for ours" {
	for target in t other; do
		for code in 72 75 78 124 125 126 127; do
			contains "$(title_of "exit $code" $target)" "exit status $code"
			same "$(jq -r '"\(.kind) \(.weak)"' event)" 'crash true'
			run "-$code" fuzz-exec $target input
		done
	done
	contains "$(bare_title_of 'exit 124' -- nice fuzz-exec t)" 'exit status 124'
}

@test "triage takes the status of a kill for the target's own if it comes twice" {
	for target in t other; do
		contains "$(title_of 'exit 137' $target)" 'signal 9'
		contains "$(title_of 'exit 143' $target)" 'signal 15'
		run -75 fuzz-exec $target input
	done
	printf any >input
	executable plain <<<"mkdir '$PWD/killed' && kill -KILL \$\$; exit 0"
	configure <<<"targets: {once: {engine: command, command: [$PWD/plain], replayer: [$PWD/plain], sandbox: false}}"
	same "$(FUZZPIPE_VERDICT_FD=7 fuzz-exec once input 7>&1 >output)" 'passed 0'
	contains "$(cat output)" 'starting again'
}

@test "a replayer that cannot start is no bug, and a script around fuzz-exec has the last word" {
	executable plain <<<'exec no-such-program'
	printf any >input
	run -1 --separate-stderr fuzz-triage replay input -- fuzz-exec other
	contains "$stderr" 'no-such-program: not found'
	same "$(bare_title_of first -- sh -c 'fuzz-exec t "$1" || true' sh)" not_reproduced
}

@test "the verdict goes to the pipe that is named, of which the target knows nothing" {
	executable plain <<<'env | grep FUZZPIPE_; ls -l /proc/$$/fd | grep pipe:; exit 75'
	printf any >input
	same "$(FUZZPIPE_VERDICT_FD=7 fuzz-exec other input 7>&1 >output || true)" 'failed 75'
	run -1 grep -v '^Running: ' output
	same "$(FUZZPIPE_VERDICT_FD=7 fuzz-exec t input 7>&1 >output)" 'passed 0'
	same "$(FUZZPIPE_VERDICT_FD=7 fuzz-exec t missing 7>&1 2>output || true)" 'cannot-run 125'
}

has_report() {
	grep -qs --exclude='*.tmp' 'Assertion.*first' state/campaigns/1/reports/crash-*
}

@test "a fork worker's report is kept under its artifact's name, and apart from the artifacts" {
	background fuzzctl run t --keep-going --env ANY_BYTE=first
	eventually has_report
	kill "$pid"
	wait "$pid" || true
	for report in state/campaigns/1/reports/*; do
		# The stop may cut the writing of a report short.
		[[ $report == *.tmp || -f state/campaigns/1/artifacts/${report##*/} ]]
	done
	same "$(find state/campaigns/1/artifacts -type f | wc -l)" "$(field 1 .crash_count)"
}

# A state directory of nobody's, and programs that nobody can reach.
share_with_nobody() {
	needs root
	shared=$(mktemp -d /var/tmp/fuzzpipe-test.XXXXXX)
	chmod 755 "$shared"
	cp -r "$BUILD/bin" faults "$shared"
	install -d -o nobody "$shared/state"
	install -d -m 700 "$shared/home"
	cp faults "$shared/home"
	cd "$shared" || return
	export PATH=$shared/bin:$PATH FUZZPIPE_CONFIG=$shared/fuzzpipe.yaml
	configure <<-END
		budget: {helpers: 1}
		targets: {t: {command: [./faults]}, private: {command: [home/faults], env: {ANY_BYTE: first}}}
	END
	chmod 600 fuzzpipe.yaml
}

@test "root replays as the owner of the state, who must be able to run the target" {
	share_with_nobody
	printf user >home/input
	run -0 fuzz-exec t home/input
	contains "$output" "uid $(id -u nobody), gid $(id -g nobody), 1 groups"
	same "$(stat -c %U state/staging)" nobody
	prints_nothing ls -A state/staging

	run -125 fuzz-exec private home/input
	contains "$output" "private is replayed as nobody, who owns $shared/state, and has no access to $shared/home/faults"
}

@test "the triage of root's own run stays root's" {
	share_with_nobody
	run -1 fuzzctl run private --retries 0
	contains "$output" 'Bug 1 (new): assertion: '
}

# Only Docker's description of an image is made up; system/replay.bats has the real one.
@test "a container's command keeps all its words but a corpus" {
	executable docker <<<'[[ $* != *inspect* ]] || echo "[{\"Id\": \"sha256:1\", \"Config\": {\"WorkingDir\": \"/src\"}}]"'
	mkdir -p data/queue data/pkg && touch data/tool
	while IFS='|' read -r command kept; do
		printf 'services: {t: {image: toy, command: "%s", volumes: [./data:/data]}}\n' "$command" >compose.yml
		configure <<<$'docker: ./docker\nsources: [{compose: compose.yml}]'
		printed=$(fuzz-exec --print t)
		printed=${printed#*--entrypoint }
		same "${printed/ toy/}" "$kept -rss_limit_mb=1638 -close_fd_mask=0 -timeout=60 /.fuzzpipe/inputs/input -ignore_remaining_args=1"
	done <<-'END'
		cargo fuzz run frame_reader -- -max_total_time=600|cargo fuzz run frame_reader --
		cargo +nightly fuzz run frames fuzz/corpus -- more -seed=1|cargo +nightly fuzz run frames fuzz/corpus -- more -seed=1
		cargo fuzz run frames|cargo fuzz run frames --
		python3 -m pkg -seed=1 inputs.d|python3 -m pkg -seed=1
		java -Dmode=x -cp /data/pkg Main /data/queue|java -Dmode=x -cp /data/pkg Main
		timeout 600 ./fuzzer corpus|timeout 600 ./fuzzer
		env MODE=x /data/tool /data|env MODE=x /data/tool
		run_fuzzer frames --mode fast -seed=1 --level high|run_fuzzer frames --mode fast -seed=1 --level high
	END
}
