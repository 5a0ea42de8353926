#!/usr/bin/env bats
# AFL++ as an engine, on plain pipes, and the lodestar source.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and background sets pid; scripts for other shells

load ../lib/campaign

setup_file() {
	needs afl-clang-fast afl-fuzz
	cd "$BATS_FILE_TMPDIR" || return
	AFL_QUIET=1 afl-clang-fast -O0 -o planted "$DATA/engines/planted.c"
	AFL_QUIET=1 afl-clang-fast -O0 -fsanitize=fuzzer -o driver "$TOP/examples/toys/steady.c"
}

setup() {
	campaign_setup
	cp "$BATS_FILE_TMPDIR"/{planted,driver} .
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
}

teardown() {
	end_background
}

# stats WORKER KEY, of campaign 1.
stats() {
	sed -n "s/^$2 *: //p" "state/campaigns/1/engine/$1/fuzzer_stats"
}

has_fuzzed() {
	compgen -G "state/campaigns/1/engine/$1/queue/*src:*" >/dev/null
}

stop() {
	kill -TERM "$pid"
	wait "$pid" || (($? == 1))
}

@test "an AFL++ program is known by itself, gives its own figures, and leaves its queue to the next campaign" {
	background fuzzctl run ./planted
	eventually has_fuzzed default
	stop
	same "$(field 1 '"\(.executions) \(.coverage_edges) \(.corpus_inputs) \(.exit_reason)"')" \
		"$(stats default execs_done) $(stats default edges_found) $(stats default corpus_count) stopped"
	contains "$(stats default command_line)" ' -pexplore ' ' -G1048576 '
	never_prints Mistyped fuzzctl logs 1
	same "$(find state/corpus/planted/live -type f | wc -l)" "$(stats default corpus_count)"
}

@test "a program that is slow to start is fuzzed, however short its timeout" {
	printf '#include <unistd.h>\n__attribute__((constructor(101))) static void load(void) { sleep(7); }\n' >slow.c
	AFL_QUIET=1 afl-clang-fast -O0 -o slow slow.c "$DATA/engines/planted.c"
	configure <<<'targets: {t: {command: [./slow], engine: aflpp, engine-args: [-t, 500]}}'
	background fuzzctl run t
	eventually has_fuzzed default
	stop
	same "$(reasons 1)" stopped
}

@test "more CPUs give a main and secondaries, whose executions add up" {
	configure <<-END
		targets: {t: {command: [./planted, "@@"], engine: aflpp, cpus: 2, max-len: 64, engine-args: [-p, fast]}}
		budget: {cpus: 2, helpers: 0}
	END
	background fuzzctl run t
	eventually has_fuzzed default
	eventually test -s state/campaigns/1/engine/secondary1/fuzzer_stats
	stop
	contains "$(stats default command_line)" ' -M default ' ' -G64 ' ' -p fast '
	never_prints explore stats default command_line
	same "$(field 1 '"\(.executions) \(.attempts[0].fork_workers)"')" \
		"$(($(stats default execs_done) + $(stats secondary1 execs_done))) 2"
}

@test "a limit of AFL++'s own completes the campaign, however many workers it has" {
	for cpus in 1 2; do
		configure <<<"targets: {t: {command: [./planted], engine: aflpp, cpus: $cpus, engine-args: [-V, 1]}}"$'\nbudget: {cpus: 2}'
		run -0 fuzzctl run t --for 1m
		same "$(reasons $cpus)" completed
	done
}

@test "what a killed launcher's engine had saved is recorded, but nothing that a link leads to" {
	configure <<<'targets: {t: {command: [./planted], engine: aflpp}}'
	background fuzzctl run t
	eventually has_fuzzed default
	launcher=$(child_of "$pid" fuzz-launch)
	kill -STOP "$launcher"
	mkdir private state/campaigns/1/engine/default/hangs.2026-01-01-00:00:00
	echo -n secret >private/key
	ln -s "$PWD/private" state/campaigns/1/engine/default/crashes.linked
	ln -s "$PWD/private/key" state/campaigns/1/engine/default/crashes/id:000001
	echo -n late >state/campaigns/1/engine/default/hangs.2026-01-01-00:00:00/id:000000
	kill -KILL "$launcher"
	eventually holds 1 '.attempt_count == 2'
	stop
	same "$(campaign-db crashes --json | jq -r '"\(.kind) \(.size)"') $(cat private/key)" 'timeout 4 secret'
}

@test "seeds that crash or hang are findings, once" {
	configure <<<'targets: {t: {command: [./planted], engine: aflpp, seeds: [seeds], env: {PLANTED: 1}}}'
	mkdir seeds
	printf '\xc1 a seed that crashes' >seeds/crash
	printf '\xe1 a seed that hangs' >seeds/timeout
	echo good >seeds/good
	background fuzzctl run t
	eventually holds 1 '.executions > 0'
	kill -KILL "$(child_of "$pid" fuzz-launch)"
	eventually holds 1 '.attempt_count == 2 and .state == "running"'
	stop
	for kind in crash timeout; do
		same "$(campaign-db crashes --json | grep -F "$(sha256sum <seeds/$kind | cut -c-64)" | jq -r .kind)" $kind
	done
}

@test "when every seed crashes, the campaign says so and starts from a minimal input" {
	configure <<<'targets: {t: {command: [./planted], engine: aflpp, seeds: bad, env: {PLANTED: 1}}}'
	printf '\xc1 a seed that crashes' >bad
	background fuzzctl run t 2>said
	eventually holds 1 '.executions > 0 or .ended_at'
	holds 1 '.ended_at == null and .retry_count == 0'
	stop
	contains "$(<said)" 't: every input of the corpus fails, so a minimal one was added'
	contains "$(campaign-db crashes --json)" "$(sha256sum <bad | cut -c-64)"

	configure <<<'targets: {never: {command: [./planted], engine: aflpp, seeds: bad, env: {PLANTED: 1, AFL_CRASH_EXITCODE: 0}}}'
	run -78 fuzzctl run never
	same "$(reasons 2)" 'recycled start_failed'
}

@test "AFL++ binds itself to no core" {
	configure <<<'targets: {t: {command: [./planted], engine: aflpp}}'
	background fuzzctl run t
	eventually has_fuzzed default
	engine=$(pgrep -f "^[^ ]*afl-fuzz .*$PWD/planted")
	same "$(grep Cpus_allowed_list "/proc/$engine/status")" "$(grep Cpus_allowed_list /proc/self/status)"
	contains "$(fuzzctl logs 1)" 'Not binding to a CPU core'
}

@test "figures that stand still show their age, and neither they nor their pid say whether the engine lives" {
	mkdir afl
	executable afl/afl-fuzz <<-END
		[[ \$1 == -i ]] || exec $(command -v afl-fuzz) "\$@"
		echo '[+] All set and ready to roll!'
		mkdir -p "\$4/default"
		sed 's/^fuzzer_pid .*/fuzzer_pid : 99999999/' "$PWD/afl/recorded" >"\$4/default/fuzzer_stats"
		exec sleep 600
	END
	cp "$DATA/logs/afl404-notty.fuzzer_stats" afl/recorded
	configure <<<'targets: {t: {command: [./planted], engine: aflpp, engine-path: afl}}'
	background fuzzctl run t
	eventually grep -rqs '^fuzz_executions_total.* 33695$' metrics
	ran=$(field 1 .run_seconds)
	eventually holds 1 ".run_seconds > $ran + 2"
	same "$(cat metrics/fuzz@t*.prom | metric fuzz_last_status_timestamp_seconds)" \
		"$(stat -c %Z state/campaigns/1/engine/default/fuzzer_stats)"
	same "$(campaign-db metrics | metric 'fuzz_campaign_state.*"running"') $(field 1 .attempt_count)" '1 1'
}

@test "figures that a power failure has emptied neither keep AFL++ from starting nor lose its queue" {
	configure <<<'targets: {t: {command: [./planted], engine: aflpp}}'
	background fuzzctl run t
	eventually has_fuzzed default
	fuzzctl pause t
	eventually holds 1 '.state == "paused"'
	executions=$(stats default execs_done) inputs=$(stats default corpus_count)
	: >state/campaigns/1/engine/default/fuzzer_stats
	fuzzctl resume t
	eventually holds 1 ".executions > $executions"
	stop
	same "$(field 1 .executions)" "$((executions + $(stats default execs_done)))"
	same "$(find state/campaigns/1/engine/default/queue -maxdepth 1 -name '*,orig:*' | wc -l)" "$inputs"
}

@test "fuzz-exec gives an input on stdin, for @@, or to a replayer, and --print does the same" {
	executable replayer <<<'exec ./planted "${2#--file=}"'
	configure <<-END
		defaults: {env: {PLANTED: 1}}
		targets:
		  stdin: {command: [./planted], engine: aflpp}
		  named: {command: [./planted, "@@"], engine: aflpp}
		  replayed: {command: [./driver], engine: aflpp, replayer: [./replayer, "it's", "--file={input}"]}
	END
	printf '\xc1' >bad
	printf '\xe1' >slow
	echo 123 >input
	for target in stdin named replayed; do
		run -0 fuzz-exec "$target" input
		contains "$output" '3 digits'
		run -134 fuzz-exec "$target" input bad
		contains "$output" 'first < 0xc0'
		same "$(sh -c "$(fuzz-exec --print "$target")")" '3 digits'
	done
	run fuzz-exec --budget 250ms stdin slow
	[[ $status == 124 || $status == 75 ]]
}

@test "fuzz-exec replays and merges a whole corpus, with either engine" {
	configure <<-END
		targets:
		  afl: {command: [./driver], engine: aflpp}
		  libfuzzer: {command: [$TOYS/steady]}
	END
	mkdir -p inputs/below
	for number in {1..9}; do echo -n "a$number" >"inputs/$number"; done
	echo -n '((a)[b])' >inputs/below/nested
	for target in afl libfuzzer; do
		run -0 fuzz-exec "$target" inputs
		run -0 fuzz-exec --merge "$target" "$target" inputs
		grep -qF '((a)[b])' "$target"/*
		(($(find "$target" -type f | wc -l) < 6))
	done
	echo -n 'open sesame' >inputs/bad
	run -134 fuzz-exec afl inputs
	run -77 fuzz-exec libfuzzer inputs
	mkdir empty
	run -125 fuzz-exec afl empty
	contains "$output" 'holds no input'
}

@test "the command that run prints for a finding shows it, and an empty seed does no harm" {
	touch empty
	configure <<<'targets: {t: {command: [./planted], engine: aflpp, seeds: empty, env: {PLANTED: 1}}}'
	background fuzzctl run t >said
	eventually sh -c 'campaign-db crashes --json | grep -q \"crash\"'
	stop
	contains "$(<said)" "To see the last one again: $BUILD/bin/fuzz-exec 1 "
	run -134 fuzz-exec 1 "$(campaign-db crashes --json | jq -rs 'map(select(.kind == "crash"))[0].path')"
}

@test "engine-path finds AFL++, and one that is missing, old or foreign is refused with the cure" {
	configure <<<$'defaults: {engine-path: afl}\ntargets: {t: {command: [./planted], engine: aflpp}}'
	run -78 fuzzctl run t
	contains "$output" "$PWD/afl/afl-fuzz is missing" engine-path
	mkdir afl
	executable afl/afl-fuzz <<<'echo afl-fuzz++3.14c based on afl'
	run -78 fuzzctl run t
	contains "$output" 'is AFL++ 3.14; install 4.01 or later'
	executable afl/afl-fuzz <<<'echo afl-fuzz 2.52b'
	run -78 fuzzctl run t
	contains "$output" 'is not AFL++'

	ln -sf "$(command -v afl-fuzz)" afl/afl-fuzz
	background fuzzctl run t
	eventually holds 4 '.executions > 0'
	stop
	grep -q "command_line *: $PWD/afl/afl-fuzz " state/campaigns/4/engine/default/fuzzer_stats
}

@test "a piped core_pattern is refused with the cure, and is left as it is" {
	needs root unshare
	unset AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES
	echo '|/usr/share/apport/apport' >pattern
	run -78 unshare -m sh -c 'mount --bind pattern /proc/sys/kernel/core_pattern && exec fuzzctl run ./planted'
	contains "$output" 'kernel.core_pattern=core'
	same "$(<pattern) $(field 1 '"\(.exit_reason) \(.attempt_count)"')" '|/usr/share/apport/apport start_failed 0'
}

@test "a program that AFL++ refuses fails at once, with its reason, however many workers it has" {
	for cpus in 1 2; do
		configure <<<"targets: {t: {command: [/bin/true], engine: aflpp, cpus: $cpus}}"$'\nbudget: {cpus: 2}'
		run -78 fuzzctl run t
		contains "$output" 'before it began to fuzz: No instrumentation detected'
	done
}

@test "a key that the engine would ignore is an error" {
	while IFS='|' read -r keys message; do
		configure <<<"targets: {t: {command: [./planted], $keys}}"
		run -78 fuzzctl run t
		contains "$output" "$message"
	done <<-END
		engine-args: [-x]|libfuzzer, which takes no engine-args
		replayer: [./planted]|libfuzzer, which takes no replayer
		engine: aflpp, artifacts: found|aflpp, which takes no artifacts
		engine: aflpp, engine-args: [-S, mine]|engine-args cannot have -S
		engine: command, max-len: 5|command, which takes no max-len
		engine: aflpp, replayer: [./gone]|replayer: the program $PWD/gone does not exist
	END
}

# lodestar TARGETS-JSON: a checkout as Lodestar's build leaves it.
lodestar() {
	local dir=lodestar-z/test/fuzz
	mkdir -p $dir/zig-out/{bin,share/lodestar-z-fuzz} $dir/corpus/ssz_bits-cmin
	echo "$1" >$dir/zig-out/share/lodestar-z-fuzz/targets.json
	cp planted $dir/zig-out/bin/fuzz-ssz_bits
	executable $dir/zig-out/bin/repro-ssz_bits <<<'echo "repro of $(<"$1")"'
	echo -n 'seed 1' >$dir/corpus/ssz_bits-cmin/one
	configure <<<'sources: [{lodestar: lodestar-z}]'
}

@test "the lodestar source gives targets with their limits, seeds and replayers, from either form" {
	for version in '' ', "corpus_version": 2'; do
		lodestar "{\"include\": [{\"target\": \"ssz_bits\", \"max_input_len\": 34$version}, {\"target\": \"unbuilt\", \"max_input_len\": 9$version}]}"
		same "$(fuzz-targets --json | jq -r '"\(.name) \(.engine) \(.max_len) \(.problem != null)"' | xargs)" \
			'ssz_bits aflpp 34 false unbuilt aflpp 9 true'
	done
	background fuzzctl run ssz_bits
	eventually has_fuzzed default
	stop
	contains "$(stats default command_line)" ' -G34 '
	same "$(cat state/campaigns/1/engine/default/queue/id:000000*)" 'seed 1'
	run -0 fuzz-exec ssz_bits lodestar-z/test/fuzz/corpus/ssz_bits-cmin
	contains "$output" 'repro of seed 1'
}

@test "a bad targets.json is refused with its place and cause" {
	while IFS='|' read -r json message; do
		lodestar "$json"
		run -78 fuzz-targets
		contains "$output" targets.json "$message"
	done <<-END
		{"include": [|broken JSON
		{"include": []}|a list of 1 to
		{"include": [{"target": "../a", "max_input_len": 1}]}|cannot be called '../a'
		{"include": [{"target": "a", "max_input_len": 0}]}|"max_input_len" must be a whole number from 1
		{"include": [{"target": "a", "max_input_len": 1, "corpus_version": "1"}]}|"corpus_version" must be
		{"include": [{"target": "a", "max_input_len": 1}, {"target": "a", "max_input_len": 1}]}|entry 2: 'a' is listed twice
	END
	rm lodestar-z/test/fuzz/zig-out/share/*/targets.json
	run -78 fuzz-targets
	contains "$output" 'zig build fuzz-metadata'
}
