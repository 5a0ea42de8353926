#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The figures of a target with variants: in its history, its coverage and its rounds.

load ../lib/campaign
load ../lib/round
load ../lib/variants

setup_file() {
	needs git clang
	export BUILT=$BATS_FILE_TMPDIR
	local toy=$DATA/round-variants/toy.c
	build_variants "$BUILT" "$toy" address none
	build_variant address "$toy" "$BUILT/overflow/toy" -DOVERFLOW
	build_variant none "$toy" "$BUILT/trap/toy" -DTRAP
}

setup() {
	campaign_setup
}

teardown() {
	end_background
}

# A project whose ./build FOLDER copies that toy to out/FOLDER. Standard input adds to the round file.
project() {
	git init -q -b main project
	echo '{"include": [{"target": "toy", "max_input_len": 8}]}' >project/targets.json
	printf '#!/bin/sh\necho "$*" >>"%s/builds"\nmkdir -p out\nfor name; do cp -r "%s/$name" out || exit; done\n' \
		"$PWD" "$BUILT" >project/build
	chmod +x project/build
	mkdir project/seeds
	printf a >project/seeds/a
	commit Start
	round_file
}

round_file() {
	{ printf '%s\n' 'repository: project' 'seeds: seeds' 'fuzzer: out/$VARIANT/$TARGET' && cat; } >round.yaml
}

# The size of the map of one of the toys, as libFuzzer prints it.
map_size() {
	"$BUILT/$1/toy" -runs=0 2>&1 | sed -n 's/.*PC tables (\([0-9]*\) PCs.*/\1/p'
}

@test "variants that take turns are no change of build, but a rebuilt one is" {
	cp -r "$BUILT"/{address,none} .
	{ variant_sources . address none && echo 'budget: {helpers: 0, policy: yield}'; } | configure
	background fuzzctl run toy
	eventually holds 1 '[.builds[].variant] | unique == ["address", "none"]'
	kill "$pid"
	wait "$pid" || true
	contains "$(fuzzctl history toy)" ' address,none '
	contains "$(campaign-db show 1)" 'variant address' 'variant none'
	campaign-db compare 1 1 --json >compared
	is compared '(.objections | map(select(test("build|variant"))) == []) and .differences.coverage_edges == null'

	fuzzctl run toy --variant none --for 1s
	campaign-db compare 2 2 --json >compared
	is compared '.differences | [.coverage_edges, .features, .corpus_inputs, .corpus_bytes] == [0, null, null, null]'
	cp --remove-destination "$BUILT/trap/toy" none/toy
	run -1 fuzzctl run toy --variant none --for 1m
	contains "$(campaign-db compare 1 2)" 'the variants that ran differ: address,none and none'
	contains "$(campaign-db compare 2 3)" 'for the variant none, they ran different builds'
}

@test "coverage is measured on the main variant, whichever ran, and one that cannot run is named" {
	cp -r "$BUILT"/{overflow,none} .
	variant_sources . none overflow | configure
	[[ $(map_size overflow) != "$(map_size none)" ]]
	fuzzctl run toy --variant none --for 1s || true
	same "$(fuzz-measure --events 1 | jq -s '.[0].total_edges')" "$(map_size overflow)"

	rm overflow/toy
	run -0 --separate-stderr fuzz-measure --events 1
	contains "$stderr" 'measuring the variant none; overflow cannot run'
}

@test "a round gives variants one result, with the main one's figures, and goes on past one that fails to build" {
	project <<-'END'
		build: ./build $VARIANT
		variants: [trap, broken, address, missing]
		variant: trap
		keep-going: false
		retries: 0
		minimise: 1s
	END
	mkdir "$BUILT/missing"
	run -0 fuzz-round all --id 1 --for 1m round rounds.json
	contains "$output" "toy: the variant broken is not built: './build broken' has failed"
	jq '.rounds[0].results' rounds.json >results
	is results 'length == 1 and (.[0] | .variant == "address" and .variants == ["address", "trap"]
		and .failed_variants == ["broken", "missing"] and .replay_command == ["./out/address/toy"] and .corpus_published)'
	is results ".[0] | .total_edges == $(map_size address) and .coverage_edges > 0"
	is results '.[0].crash_sample | .variant == "trap" and .replay_command == ["./out/trap/toy"] and (.input_base64 | @base64d | startswith("t"))'

	jq '.rounds += [.rounds[0] | .id = 2 | .results[0] += {variant: "trap", variants: ["trap"]}]' rounds.json >later.json
	fuzz-report -o site later.json
	contains "$(<site/index.html)" 'could not run: broken, missing' 'It fails on the variant trap' './out/trap/toy ./' \
		'Not comparable: other variants' 'from address, trap (figures of address) to trap (figures of trap)'
}

@test "a round's variants share a build that is the same, and the main one names the sample" {
	project <<-'END'
		build: ./build overflow none
		variants:
		  asan: {fuzzer: out/overflow/toy}
		  none:
		keep-going: false
		retries: 0
		minimise: 1s
	END
	configure <<<'budget: {helpers: 0, policy: yield}'
	fuzz-round all --for 1m round rounds.json
	same "$(<builds)" 'overflow none'
	is rounds.json '.rounds[0].results[0] | .variant == "asan" and .failed_variants == [] and .coverage_edges > 0
		and .crash_sample.variant == "asan" and (.crash_sample.title | contains("heap-buffer-overflow"))'
}

@test "a round's campaign runs under the host's policy and levers" {
	project <<<$'build: ./build $VARIANT\nvariants: [none]\nduration: 1s\nminimise: 0'
	configure <<<'budget: {helpers: 0, policy: yield, levers: [value-profile]}'
	fuzz-round plan round
	fuzz-round run round toy
	holds 1 '.yield_trend != null and (.attempts | length > 0) and [.attempts[].levers[]] - ["value-profile"] == []'
}

@test "a round whose variants all fail to build has no result" {
	project <<<$'build: ./build $VARIANT\nvariants: [one, two]'
	run -1 fuzz-round all round rounds.json
	contains "$output" 'the variant one is not built' 'the variant two is not built' 'none of its variants is built'
	[[ ! -e rounds.json ]]
}

@test "a mistake in a round's variants is refused before any job starts" {
	project </dev/null
	while IFS='|' read -r keys message; do
		round_file <<<"$keys"
		run -78 fuzz-round plan round
		contains "$output" "$message"
	done <<-'END'
		variants: address|round.yaml:4: variants must be a list or a map
		variants: [a, A]|round.yaml:4: the variant 'A' is given twice
		variants: [../a]|a variant cannot be called '../a'
		variants: [a, b, c, d, e, f, g, h, i]|there are 9 variants; keep at most 8
		variants: {a: {fuzer: x}}|fuzer
		variant: a|toy has no variant 'a'; list it under variants:
		variants: {a: {engine: aflpp}}|the variant a of toy runs on AFL++; add a replayer
		variants: {a: {build: x, fuzzer: f}, b: {build: y, fuzzer: f}}|the variant b of toy would overwrite the fuzzer of a
	END
}
