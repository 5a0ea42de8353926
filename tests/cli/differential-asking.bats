#!/usr/bin/env bats
# Asking each module: fuzz-triage alone, drivers with quirks, and drivers that are not bitcoinfuzz.
# shellcheck disable=SC2154 # bats sets stderr
# shellcheck disable=SC2016 # quotes for YAML

load ../lib/differential

FOREIGN='{variable: BACKENDS, log: VERBOSE=1, modules: [k1, k2, k3, k4], loaded: "^using (.*)", answer: "^=> (.*)",
    mismatch: "^DIFF in (.*): (.+) vs (.+)$"}'

# build_voters [FLAG]...: replaces ./voters, as a build does.
build_voters() {
	local built=$BATS_FILE_TMPDIR/voters$*
	[[ -e $built ]] || clang -g -fsanitize=fuzzer "$@" -o "$built" "$DATA/triage/voters.c" || return
	install "$built" voters
}

# voters_configure [DIALECT]
voters_configure() {
	configure <<-END
		budget: {helpers: 1}
		notify: [{command: [tee, -a, notices]}]
		targets:
		  letters: {command: [./voters, -runs=1000]${1:+, differential: $1}}
	END
}

setup() {
	needs clang
	campaign_setup
	build_voters
	voters_configure
	mkdir -p state/found
	# A mismatch goes by what the fuzzer prints, so only a test of a crash needs the symboliser.
	UBSAN_OPTIONS+=:symbolize=0
}

# replayed INPUT JQ-FILTER [OPTION]...
replayed() {
	printf %s "$1" >input
	fuzz-triage replay --runs 2 "${@:3}" input -- ./voters | jq -r "$2"
}

@test "replay names the suspect, and its report alone gives the same signature" {
	replayed a1 . --target t >event
	same "$(jq -r '"\(.title); \(.suspects[]); \(.shape); \(.reproduced)"' event)" 'One disagrees with 3 others (t); One; One=value others=value; 2'
	contains "$(jq -r .results event)" 'One (excerpt): 50' 'Two (excerpt): 49'
	same "$(jq -j .report event | fuzz-triage signature --target t - | cut -f1)" "$(jq -r .signature event)"
	same "$(replayed a1 '"\(.title) \(.answers)"' --ask never)" 'mismatch between One and Two null'
	same "$(replayed x1 '"\(.verdict) \(.answers | map(.result) | unique)"' --ask always)" 'not_reproduced ["49"]'
}

@test "only the modules that the environment chooses are asked" {
	same "$(MODULES=k1,k4 replayed a1 '.suspects + [.answers | length] | join(" ")')" 'One Vier 2'
}

@test "answers that differ in their words agree if the driver says so" {
	same "$(replayed e1 '"\(.suspects[]) \(.answers | map(.group) | unique | length)"')" 'One 2'
}

@test "an answer may be long and have several lines, and stays text" {
	same "$(replayed l1 '"\(.suspects[]) \(.answers | map(.result) | unique | length)"')" 'One 2'
	found crash l1
	fuzzctl triage
	fuzzctl bug export 1 bundle
	for text in "$(fuzzctl bug show 1)" "$(<bundle/README.md)" "$(heard '.[0].text')"; do
		contains "$text" 'first\x0a\x1b[2J<b>'
		lacks "$text" $'\033'
	done
}

@test "a module that crashes alone gives no answer, and the table says why" {
	UBSAN_OPTIONS+=:symbolize=1
	replayed c1 . >event
	same "$(jq -r .title event)" 'One disagrees with 2 others'
	contains "$(jq -r '.answers[] | select(.module == "Tri") | "\(.result) \(.failure)"' event)" 'null deadly signal in ask'
}

@test "minimising keeps the suspects, although a smaller input prints the same pair" {
	printf a123 >input
	fuzz-triage minimise --for 10m -o small input -- ./voters >event
	same "$(jq -r '"\(.suspects[]) \(.minimised_size)"' event)" 'One 2'
	same "$(replayed a '.suspects[]')" Two
}

@test "a signature that was taken from the engine's own report still serves --signature" {
	printf a123 >input
	./voters input >report 2>&1 || true
	fuzz-triage minimise --for 10m --signature "$(fuzz-triage signature report | cut -f1)" -o small input -- ./voters >event
	same "$(<small)" a
}

@test "signature leaves the input out of bitcoinfuzz's own reports" {
	run -0 fuzz-triage signature --target descriptor_parse "$DATA"/mismatches/descriptor-[123].log
	same "$(cut -f1 <<<"$output" | sort -u | wc -l) $(cut -f3 <<<"$output" | sort -u)" \
		'1 mismatch between Bitcoin and Rustbitcoin: Descriptor parse failed (descriptor_parse)'
}

@test "one printed pair with two suspects makes two bugs" {
	found crash a1
	fuzzctl triage
	found crash a
	fuzzctl triage
	found crash a2 a3
	fuzzctl triage
	same "$(suspects) $(bugs 'map(.hits) | join(" ")')" 'new:One new:Two 3 1'
}

@test "a second fault of one module that has its own shape becomes a bug when the first is mended" {
	found crash a1
	fuzzctl triage
	found crash r1
	fuzzctl triage
	same "$(fuzzctl bug show --json 1 | jq -r '.examples | map(.shape) | join(", ")')" \
		'One=value others=value, One=rejected others=value'
	build_voters -DMENDED
	fuzzctl triage
	same "$(suspects) $(notices) $(bugs '.[1].split_from')" 'fixed:One new:One new:1 new:2 1'

	# A person's word holds.
	fuzzctl bug merge 1 2
	build_voters -DMENDED
	fuzzctl triage
	same "$(suspects)" new:One
}

@test "modules lists names and keys, and counts answers" {
	printf x >one
	printf c1 >two
	run -0 fuzz-triage modules one two -- ./voters
	contains "$output" 'One     k1   2 of 2' 'Tri     k3   1 of 2   deadly signal'
	same "$(fuzz-triage modules --json -- ./voters | jq -r '"\(.module)=\(.key)"' | xargs)" 'One=k1 Two=k2 Tri=k3 Vier=k4'
	run -0 --separate-stderr fuzz-triage modules one -- "$TOYS/steady"
	same "$output" ''
	contains "$stderr" 'lists no modules'
	run -1 fuzz-triage modules missing -- ./voters
	contains "$output" 'cannot read missing'
}

@test "another differential fuzzer gets all that by naming its variable and its patterns" {
	build_voters -DFOREIGN
	voters_configure "$FOREIGN"
	found crash a1 a22 a333
	fuzzctl triage
	same "$(bugs 'map("\(.title), \(.hits)")[]')" 'One disagrees with 3 others: decode of N bytes, 3'
	build_voters -DFOREIGN -DMENDED
	fuzzctl triage
	same "$(suspects)" fixed:One

	fuzzctl run letters --modules two,Vier
	same "$(field 1 '"\(.loaded_modules | join(",")) \(.builds[0].modules)"')" 'Two,Vier k2,k4'
	same "$(field 1 '.module_shares | map("\(.module) \(.answers == .inputs)") | join(", ")')" 'Two true, Vier true'
	run -78 fuzzctl run letters --modules Five,One
	contains "$output" "letters has no module 'Five'; choose among One (k1), Two (k2), Tri (k3), Vier (k4)"
}

@test "the dialect of defaults: serves every target, and a bug found before it was given gets its suspects" {
	build_voters -DFOREIGN
	found crash r1
	fuzzctl triage
	same "$(bugs '.[0].suspects')" null
	echo "defaults: {differential: $FOREIGN}" >>fuzzpipe.yaml
	fuzzctl triage
	found crash r2
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].hits') $(notices)" 'new:One 2 new:1'
}

@test "with a pattern that finds no names, the bug goes by its pair, and bug show has what was heard" {
	build_voters -DFOREIGN
	voters_configure "${FOREIGN/using/USING}"
	found crash r1
	fuzzctl triage
	contains "$(fuzzctl bug show 1)" 'mismatch between One and Two' '1B, minimised' 'k1  suspect  invalid'
}

@test "a dialect that cannot work is refused, with its place and the cause" {
	while IFS='|' read -r dialect message; do
		voters_configure "$dialect"
		run -78 fuzzctl targets
		contains "$output" fuzzpipe.yaml:6 "$message"
	done <<-'END'
		{varaible: X}|the nearest is 'variable'
		{variable: A=B}|write a name, like MODULES
		{log: VERBOSE}|write it like LOG_OUTPUTS=1
		{answer: "^=> .*"}|has no group
		{loaded: "("}|is no extended regular expression
		{mismatch: "(a)(b)(c)(d)"}|it takes at most three
		{answer: [a, b]}|answer
	END
	run -2 fuzz-triage signature --differential colour=red -
	contains "$output" "unknown key 'colour'"
	run -2 fuzz-triage replay --ask sometimes input -- ./voters
	contains "$output" 'mismatch, never or always'
}

@test "a target that is not differential is never run with other modules" {
	build_letters
	executable counted <<-END
		echo "\${MODULES-none}" >>"$PWD/runs"
		exec "$PWD/letters" "\$@"
	END
	configure <<-END
		budget: {helpers: 1}
		targets: {letters: {command: [./counted], sandbox: false, seeds: seeds}}
	END
	# Left to itself, the fuzzer may first meet the letter that hangs, or the one that prints a mismatch.
	mkdir seeds
	printf a >seeds/a
	run -1 fuzzctl run letters
	same "$(bugs length) $(sort -u runs)" '1 none'
	holds 1 '.loaded_modules == null and .surveyed_at == null'
	never_prints module campaign-db metrics
}
