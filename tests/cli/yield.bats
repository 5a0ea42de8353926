#!/usr/bin/env bats
# The policy: who gets the turns, which variant fuzzes, and what is tried on a plateau.
# shellcheck disable=SC2016 # the variables of scripts

load ../lib/campaign
load ../lib/variants

setup_file() {
	needs clang
	build_variants "$BATS_FILE_TMPDIR" "$DATA/yield/toy.c" none address
}

setup() {
	campaign_setup
	PLAIN=$BATS_FILE_TMPDIR/none/toy
	ASAN=$BATS_FILE_TMPDIR/address/toy
}

teardown() {
	end_background
}

# by_yield [BUDGET-KEYS]: the targets come from standard input.
by_yield() {
	{ echo "budget: {policy: yield, ${1-cpus: 1, helpers: 0}}" && echo 'targets:' && sed 's/^/  /'; } | configure
}

run_all() {
	local target
	for target; do
		background fuzzctl run --keep-going "$target" >/dev/null 2>&1
	done
}

@test "the plain build explores, and the sanitised one keeps turns of its own" {
	by_yield <<<"toy: {variants: {asan: $ASAN, plain: $PLAIN}}"
	run_all toy
	eventually holds toy '[.attempts[].variant] | .[0] == "asan" and index(["plain", "asan", "plain"])'
	holds toy '.retry_count == 0 and all(.attempts[0:3][]; .reason == "switched")'
	holds toy '[.attempts[] | select(.variant == "plain")][0].levers == ["edges-only", "newest-first", "dictionary"]'
}

@test "a sanitised turn finds the error that adds no coverage" {
	by_yield <<<"toy: {variants: {asan: $ASAN, plain: $PLAIN}, env: {TOY: quiet-bug}}"
	run -1 fuzzctl run --for 1m toy
	contains "$output" heap-buffer-overflow
	same "$(field toy '.crashes[0].variant')" asan
}

@test "without a policy, variants take equal turns with no lever, and a target without variants runs on" {
	configure <<-END
		targets:
		  both: {variants: {asan: $ASAN, plain: $PLAIN}, cpus: 0.5}
		  one: {command: $PLAIN, cpus: 0.5}
	END
	run_all one both
	eventually holds both '[.attempts[].variant] | .[0:2] == ["asan", "plain"] and (.[2:] | index("asan"))'
	holds both 'all(.attempts[]; .levers == []) and .yield_trend == null and .cpu_share == null'
	holds one '.attempt_count == 1 and .slice_seconds == null and .yield == null'
}

@test "a target that fakes endless coverage gets the most, but not the others' floors" {
	by_yield <<-END
		faker: {command: $PLAIN, env: {TOY: faker}}
		flat: {command: $PLAIN, priority: 10}
	END
	run_all faker flat
	# The floors are a fifth of the budget, by priority.
	eventually holds flat '.yield_trend == "plateau" and (.cpu_share * 1500 | round) == 200'
	holds faker '.yield_trend == "growing" and .yield > 1000 and (.cpu_share * 1500 | round) == 1300'
	local had
	had=$(field flat .attempt_count)
	eventually holds flat ".attempt_count > $had"
	holds faker ".attempt_count >= $((had + 2))"
}

@test "the history outlasts a campaign, and a changed build counts as new" {
	install "$PLAIN" flat
	by_yield <<-END
		flat: {command: ./flat}
		hog: {command: $PLAIN, slice: 0}
	END
	run -0 fuzzctl run --for 1s flat
	run_all hog
	eventually holds hog '.state == "running"'
	run_all flat
	eventually holds flat '.id == 3 and .yield_trend == "plateau"'
	install "$PLAIN" flat
	eventually holds flat '.yield_trend == "new" and .yield == null and .attempt_count == 0'
}

@test "a target that dies on a known bug falls to the floor, and status names the bug" {
	by_yield 'cpus: 1' <<-END
		dying: {command: $PLAIN, env: {TOY: dying}}
		flat: {command: $PLAIN}
	END
	run_all dying
	eventually holds dying '.yield_trend == "dying" and .dying_on_bug == 1'
	run_all flat
	eventually holds dying '(.cpu_share * 1000 | round) == 100'
	run -0 fuzzctl status dying
	contains "$output" 'dying on bug 1'
	# A new process for each death would cost more than fork mode does.
	eventually holds dying '.attempts[0].fork_workers == 0 and .attempts[-1].fork_workers == 1 and .retry_count == 0'
}

@test "a dictionary made from the program gets past a plateau" {
	by_yield 'helpers: 0, levers: []' <<<"toy: {command: $PLAIN, env: {TOY: word}}"
	run -0 fuzzctl run --for 1s toy
	by_yield 'helpers: 0, levers: [dictionary]' <<<"toy: {command: $PLAIN, env: {TOY: word}}"
	run -1 fuzzctl run --for 1m toy
	grep -q xylophone state/campaigns/2/artifacts/crash-*
	holds toy '.attempts[-1].levers == ["dictionary"]'
}

@test "nobody is told to mend an empty dictionary of our own making" {
	echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | clang -fsanitize=fuzzer -o wordless -x c -
	prints_nothing fuzz-dictionary wordless
	by_yield <<<'toy: {command: ./wordless}'
	run -0 fuzzctl run --for 500ms toy
	lacks "$output" dictionary
	holds toy '.attempts[0].levers | index("dictionary")'
}

@test "a value profile gets past a comparison that the engine cannot copy from" {
	by_yield 'helpers: 0, levers: []' <<<"toy: {command: $PLAIN, env: {TOY: masked}}"
	run -0 fuzzctl run --for 1s toy
	by_yield 'helpers: 0, levers: [value-profile]' <<<"toy: {command: $PLAIN, env: {TOY: masked}}"
	run -1 fuzzctl run --for 1m toy
	holds toy '.attempts[-1] | .levers == ["value-profile"] and .reason == "finding"'
}

@test "on a plateau each lever is tried, but none that the user has set" {
	echo '"mine"' >own.dict
	by_yield 'helpers: 0, cpus: 2' <<-END
		free: {command: $PLAIN}
		set: {command: [$PLAIN, -dict=own.dict, -use_value_profile=0, -use_counters=1, -entropic_scale_per_exec_time=1]}
	END
	run_all free set
	eventually holds free '.attempts[-1].levers | index("value-profile")'
	# To do without edges-only has lost nothing.
	same "$(field free '.attempts[0:4][].levers - ["newest-first", "dictionary"] | "[\(join(" "))]"' | xargs)" \
		'[edges-only] [] [] [value-profile]'
	holds set '.attempt_count > 2 and all(.attempts[]; .levers == [])'
	same "$(grep -h '^Dictionary' "state/campaigns/$(field set .id)/engine.log" | sort -u)" 'Dictionary: 1 entries'
}

@test "on a plateau another engine is tried" {
	needs afl-fuzz afl-clang-fast
	build_variant afl-none "$DATA/yield/toy.c" afl/toy
	by_yield 'helpers: 0, levers: [engine]' <<<"toy: {variants: {libfuzzer: $PLAIN, afl: afl/toy}}"
	run_all toy
	eventually holds toy '[.attempts[].variant] | .[0] == "libfuzzer" and index(["afl", "libfuzzer"])'
	holds toy '.retry_count == 0 and all(.attempts[]; (.variant == "afl") == (.levers == ["engine"]))'
	same "$(sqlite3 state/fuzzpipe.db "SELECT min(edges) > 0 FROM effort WHERE variant = 'afl' AND age")" 1
}

@test "an engine that counts no edges is measured by its new inputs, if it uses its corpus" {
	executable engine <<<'for input in {1..30}; do sleep 0.04 && touch "${1:-$TMPDIR}/$input"; done; echo "Summary iterations:30"'
	by_yield <<-END
		adds: {engine: command, command: [./engine, '{corpus}']}
		elsewhere: {engine: command, command: ./engine}
	END
	run -0 fuzzctl run adds
	holds adds '.yield_trend == "growing" and .yield > 0'
	run -0 fuzzctl run elsewhere
	holds elsewhere '.yield_trend == "unmeasured" and .yield == null'
}

@test "a turn lasts ten times as long as the target takes to load, and an engine's own limit is left to it" {
	by_yield 'helpers: 0, cpus: 2' <<-END
		slow: {command: [$PLAIN, -runs=-1], env: {TOY: slow-start}}
		limited: {command: [$PLAIN, -max_total_time=3]}
	END
	run_all slow
	run -0 fuzzctl run limited
	same "$(reasons limited)" completed
	eventually holds slow '.attempt_count > 1'
	holds slow '.attempts[0].reason == "switched" and .run_seconds >= 4'
}

@test "a hang at the end of a turn goes on to its timeout" {
	by_yield <<<"toy: {command: [$PLAIN, -timeout=4], env: {TOY: hang}}"
	run -1 fuzzctl run --for 1m toy
	same "$(reasons toy) $(field toy '.crashes[0].kind')" 'finding timeout'
}

@test "a variant that does not start is named and left out, and spends no retry" {
	echo 'int needed;' | clang -shared -o libneeded.so -x c -
	build_variant address "$DATA/yield/toy.c" broken/toy -Wl,--no-as-needed -L. -lneeded
	rm libneeded.so
	by_yield <<<"toy: {variants: {asan: broken/toy, plain: $PLAIN, gone: nowhere/toy}}"
	run -0 fuzzctl run --for 2500ms toy
	holds toy '.exit_reason == "duration_reached" and .retry_count == 0 and .executions > 0'
	holds toy '[.attempts[].variant] | .[0:2] == ["asan", "asan"] and (.[2:] | unique) == ["plain"]'
	# The second attempt has shown that the levers were not to blame.
	holds toy '.attempts[1].levers == [] and .attempts[2].levers == .attempts[0].levers'
	contains "$(field toy .variant_problem)" 'the variant asan is left out' libneeded.so 'the variant gone is left out'
}

@test "a target that cannot start fails its campaign, whatever levers were tried" {
	by_yield <<<"toy: {command: [$PLAIN, -dict=/dev/null]}"
	run -78 fuzzctl run toy
	holds toy '.exit_reason == "start_failed" and .attempt_count == 2 and .attempts[1].levers == []'
}

@test "where memory runs out before the cores do, the shares still go by priority" {
	by_yield 'helpers: 0, cpus: 2, memory: 1G' <<-END
		low: {command: $PLAIN, memory: 1G, priority: 1}
		high: {command: $PLAIN, memory: 1G, priority: 10}
	END
	run_all low high
	eventually holds low '.cpu_share != null and .cpu_share < 0.25'
}

@test "campaigns go on taking turns when the policy changes to equal" {
	by_yield <<<"toy: {command: $PLAIN}"
	run_all toy
	eventually holds toy '.state == "running"'
	sed -i 's/policy: yield/policy: equal/' fuzzpipe.yaml
	eventually holds toy '.yield_trend == null and .cpu_share == null and .attempts[-1].levers == []'
	holds toy '.slice_seconds == 600'
}
