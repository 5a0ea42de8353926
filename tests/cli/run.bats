#!/usr/bin/env bats
# fuzzctl run: the programs on plain pipes.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid
# shellcheck disable=SC2016 # scripts for other shells

load ../lib/campaign

setup() {
	campaign_setup
}

teardown() {
	end_background
}

@test "run needs no configuration, and ends with what was found and where it is" {
	unset FUZZPIPE_CONFIG
	run -1 --separate-stderr fuzzctl --user run "$TOYS/overflow"
	# A run of more than five seconds tells of its progress.
	prints_nothing sed '/^fuzzctl: overflow [0-9]/d' <<<"$stderr"
	artifact=$(find "$HOME/.local/state/fuzzpipe/campaigns/1/artifacts" -name 'crash-*')
	contains "$output" '1 finding.' 'crash: AddressSanitizer: heap-buffer-overflow' "$artifact" engine.log

	# The command that it gives shows the crash.
	run ! sh -c "$(sed -n 's/^To see the last one again: //p' <<<"$output")"
	contains "$output" heap-buffer-overflow
	same "$(campaign-db --user crashes --json | jq -r .sha256)" "$(sha256sum <"$artifact" | cut -d' ' -f1)"
}

@test "run works for a user without root" {
	needs root setpriv
	mkdir bin
	cp "$BUILD"/bin/* "$TOYS/overflow" "$TOYS/overflow.dict" bin
	chown -R nobody .
	chmod o+x "$BATS_RUN_TMPDIR"
	run -1 setpriv --reuid=nobody --regid=nogroup --clear-groups bin/fuzzctl run bin/overflow
	contains "$output" '1 finding.'
	lacks "$output" unconfined
}

@test "leaks and timeouts are findings of their own kinds" {
	run -1 fuzzctl run "$TOYS/leak"
	run -1 fuzzctl run "$TOYS/hang"
	same "$(campaign-db crashes --json | jq -r '"\(.target) \(.kind)"')" $'hang timeout\nleak leak'
	same "$(field hang '.failures[0].kind') $(field leak '.failures[0].kind')" 'timeout leak'
}

@test "--for ends a campaign with real numbers, and the next one goes on from its corpus" {
	build_steady
	background fuzzctl run ./steady --for 1h >said
	eventually holds 1 '.duration_seconds == 3600 and .corpus_inputs > 1'
	# Two seconds are left, however long the engine took to start.
	sqlite3 -cmd '.timeout 60000' state/fuzzpipe.db 'UPDATE campaign SET duration = run_time + 2000000'
	eventually holds 1 '.ended_at'
	wait "$pid"
	contains "$(<said)" '0 findings.' duration_reached
	holds 1 '.state == "completed" and .run_seconds >= .duration_seconds and .cpu_seconds > 0 and .peak_rss_bytes > 0'
	same "$(field 1 .executions)" "$(sed -n 's/^stat::number_of_executed_units: *//p' state/campaigns/1/engine.log)"
	same "$(field 1 '.series[-1].executions')" "$(field 1 .executions)"
	same "$(field 1 '.builds[0].digest')" "sha256:$(sha256sum <steady | cut -d' ' -f1)"
	same "$(ls state/campaigns/1) $(ls metrics)" $'artifacts\nengine.log\nfuzzlog2prom.state\ntarget fuzzpipe.prom'

	# The stop may have left a file empty, which libFuzzer does not count.
	inputs=$(find state/corpus/steady/live -type f -size +0 | wc -l)
	run -0 fuzzctl run ./steady -- -runs=100
	contains "$(fuzzctl logs 2)" " $inputs files found in $PWD/state/corpus/steady/live"
	same "$(field 2 .exit_reason)" completed
}

@test "--until ends a campaign by the clock, and a time that has passed is refused" {
	executable idle <<<'echo "INFO: Seed: 1"; exec sleep 600'
	run -0 fuzzctl run ./idle --until "$(date -d '+15 seconds' '+%F %T')"
	holds 1 '.exit_reason == "duration_reached" and .ended_at >= .until'
	run -2 fuzzctl run "$TOYS/steady" --until '2020-01-01 08:00'
	contains "$output" 'has passed'
}

@test "a configured target gets its dictionary, seeds, options, environment and own corpus" {
	mkdir out seeds mine
	cp "$TOYS/steady" out/
	echo '"word"' >out/steady.dict
	printf '[libfuzzer]\nmax_len = 33\nrss_limit_mb = 2560\nruns = 100\n' >out/steady.options
	echo -n seeded >seeds/one
	executable wrapper <<<'echo "GREETING=$GREETING"; exec "${0%/*}/out/steady" "$@"'
	configure <<-END
		sources: [{directory: out}]
		targets:
		  steady: {seeds: seeds, corpus: mine, memory: 1G}
		  wrapped: {command: [./wrapper, -runs=1], env: {GREETING: hello}}
	END
	run -0 fuzzctl run steady
	contains "$(fuzzctl logs steady)" 'Dictionary: 1 entries'
	never_prints 'max_len is not provided' fuzzctl logs steady
	grep -rqx seeded mine
	same "$(field steady .rss_limit_bytes)" $((819 << 20))

	run -0 fuzzctl run wrapped
	contains "$(fuzzctl logs wrapped)" GREETING=hello
	run -0 fuzzctl run wrapped --env GREETING=bye
	contains "$(fuzzctl logs wrapped)" GREETING=bye
	never_prints bye campaign-db show --json wrapped
}

@test "a target's variables reach the engine, and not what confines it" {
	needs clang
	clang -shared -fPIC -x c -o preload.so - <<<'#include <stdio.h>
		extern char *program_invocation_short_name;
		__attribute__((constructor)) static void hello(void) { fprintf(stderr, "loaded in %s\n", program_invocation_short_name); }'
	executable target <<<'echo "INFO: Seed: 1"; touch "${@: -1}/new"; echo "Done 1 runs in 0 second(s)"'
	run -0 fuzzctl run ./target --env "LD_PRELOAD=$PWD/preload.so"
	contains "$(fuzzctl logs 1)" 'loaded in touch'
	never_prints 'loaded in bwrap' fuzzctl logs 1
	same "$(stat -c %a state/corpus/target/live/new)" 644
}

@test "a terminal shows live progress, and Ctrl-C stops all, in fork mode too" {
	needs tmux
	configure <<<'budget: {cpus: 2}'
	build_steady "steady$$"
	background tmux -S socket -D
	eventually tmux -N -S socket new-session -d -x 150 "fuzzctl run ./steady$$ --cpus 2; echo exit \$?; cat" 2>/dev/null
	eventually sh -c 'tmux -S socket capture-pane -p | grep -Eq "running: .* executions, .*edges"'
	same "$(tmux -S socket capture-pane -p | grep -c .)" 1
	tmux -S socket send-keys C-c
	eventually sh -c 'tmux -S socket capture-pane -p | grep -q "^exit 0"'
	contains "$(tmux -S socket capture-pane -p)" 'It was stopped by'
	run -1 pgrep -f "$PWD/steady$$"
	[[ ! -e state/campaigns/1/tmp ]]
}

@test "a killed launcher or reader is started again, and leaves no engine behind" {
	build_steady "steady$$"
	configure <<<'budget: {cpus: 2}'
	background fuzzctl run "./steady$$" --sandbox=false --cpus 2
	eventually holds 1 '.executions > 0'
	before=$(field 1 .executions)
	workers=$(pgrep -d, -f "^$PWD/steady$$")
	kill -KILL "$(child_of "$pid" fuzz-record)" "$(child_of "$pid" fuzz-launch)"
	eventually holds 1 ".attempt_count == 2 and .executions > $before"
	run -1 ps -p "$workers"
	kill -TERM "$pid"
	wait "$pid"
	same "$(reasons 1) $(field 1 .retry_count)" 'interrupted stopped 0'
}

@test "killing fuzzctl run itself stops its campaign" {
	build_steady
	background fuzzctl run ./steady
	eventually holds 1 '.state == "running"'
	members=$(pgrep -d, -P "$pid")
	kill -KILL "$pid"
	eventually holds 1 '.exit_reason == "stopped"'
	eventually sh -c "! ps -o stat= -p $members | grep -qv Z"
}

@test "runs share the budget, and fuzzctl steers them" {
	build_steady
	configure <<<'budget: {cpus: 1}'
	background fuzzctl run ./steady
	first=$pid
	eventually holds 1 '.state == "running"'
	background fuzzctl run ./steady -- -runs=1000
	eventually holds 2 '.waiting != null'
	contains "$(fuzzctl status)" 'waits for CPU'
	run -0 fuzzctl stop 1 --by someone
	contains "$output" 'stopped by someone'
	wait "$first" "$pid"
	holds 2 ".exit_reason == \"completed\" and .started_at >= \"$(field 1 .ended_at)\""
	run -1 fuzzctl stop 1
	contains "$output" 'already ended'
}

@test "a sliced campaign is said to wait for its turn only if one will come" {
	configure <<<'budget: {cpus: 1, helpers: 0}'
	executable idle <<<'printf "INFO: Seed: 1\n#2\tINITED cov: 3 ft: 3 corp: 1/1b exec/s: 0 rss: 30Mb\n"; exec sleep 600'
	background fuzzctl run ./idle
	eventually holds 1 '.state == "running"'
	background fuzzctl run ./idle --slice 1h
	eventually holds 2 '.waiting | test("^waits for CPU: .* take no turns")'
	fuzzctl stop 1
	eventually holds 2 '.state == "running"'
	background fuzzctl run ./idle --slice 1h
	eventually holds 3 '.waiting | test("^waits for its turn")'
	fuzzctl pause 2
	eventually holds 3 '.waiting | test("take no turns")'
}

@test "a campaign whose run vanished gives its reservation back" {
	build_steady
	configure <<<'budget: {cpus: 1}'
	background fuzzctl run ./steady
	eventually holds 1 '.state == "running"'
	members=$(pgrep -P "$pid")
	# shellcheck disable=SC2086 # several ids
	kill -STOP "$pid" $members && kill -KILL $members "$pid"
	run -0 fuzzctl run ./steady -- -runs=10
	same "$(field 1 .state) $(reasons 1)" 'completed interrupted'
}

@test "bad input is refused with its cause, and starts nothing" {
	configure <<<"targets: {steady: {command: [$TOYS/steady]}}"
	run -78 fuzzctl run stedy
	contains "$output" "the nearest is 'steady'"
	run -78 fuzzctl run ./missing
	contains "$output" "$PWD/missing does not exist"
	run -2 fuzzctl run steady --for soon
	contains "$output" "'soon'" 1h30m
	run -2 fuzzctl run steady --priority 11
	run -2 fuzzctl run
	run -2 fuzzctl strat
	contains "$output" "the nearest is 'start'"
	run -2 fuzzctl stop
	run -78 fuzzctl run steady --cpus 9999
	prints_nothing campaign-db list --json

	run -78 --separate-stderr fuzzctl run /bin/false
	same "$output" ''
	contains "$stderr" 'exited with status 1 before it began to fuzz'
}

@test "where the engine cannot be confined, run says so and goes on" {
	mkdir path
	executable path/bwrap <<<'echo "bwrap: No permissions to create new namespace" >&2; exit 1'
	PATH=$PWD/path:$PATH run -0 --separate-stderr fuzzctl run "$TOYS/steady" -- -runs=10
	contains "$stderr" 'steady runs unconfined: bwrap: No permissions'
}

@test "libFuzzer's finding the same input again spends no retry, in fork mode too" {
	needs clang
	clang -fsanitize=fuzzer -x c -o one - <<<'#include <stddef.h>
		int LLVMFuzzerTestOneInput(const char *data, size_t size) { if (size == 1 && *data == 120) __builtin_trap(); return 0; }'
	for workers in 0 1; do
		background fuzzctl run ./one --keep-going --retries 0 -- -max_len=1 -fork=$workers
		eventually holds $((workers + 1)) '.attempt_count > 3'
		kill -TERM "$pid"
		wait "$pid" || (($? == 1))
		holds one '.exit_reason == "stopped" and .attempts[2].reason == "finding"'
		# The stop may have left the artifact empty.
		holds one '[.crashes[] | select(.size > 0)] | length == 1'
	done
}
