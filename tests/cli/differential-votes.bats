#!/usr/bin/env bats
# Votes that tie, flip or fall silent. tests/data/triage/ruled.c explains the rules.

load ../lib/differential

setup_file() {
	needs clang
	clang -g -fsanitize=fuzzer -o "$BATS_FILE_TMPDIR/ruled" "$DATA/triage/ruled.c"
}

setup() {
	campaign_setup
	mkdir -p state/found
}

# rules RULE...: a new build that follows them, and its triage. A vote takes dozens of replays, so they go
# without the sandbox, and without symbols unless SYMBOLIZE is 1.
rules() {
	install "$BATS_FILE_TMPDIR/ruled" ruled
	configure <<-END
		budget: {helpers: 1}
		disk: {duplicates: 2}
		notify: [{command: [tee, -a, notices]}]
		targets:
		  letters:
		    command: [./ruled, -runs=1000]
		    sandbox: false
		    env: {RULES: "$*", FUZZ: ${TARGET:-parse}, UBSAN_OPTIONS: symbolize=${SYMBOLIZE:-0}}
	END
	[[ ! -e state/fuzzpipe.db ]] || fuzzctl triage
}

# meet INPUT...: each is found and triaged before the next.
meet() {
	for input in "$@"; do
		found crash "$input"
		fuzzctl triage
	done
}

@test "suspects are not cleared because those that outvoted them fall silent, or take on their fault" {
	rules Bx=bad Cx=bad Dy=bad
	meet x y
	same "$(suspects)" 'new:B,C new:D'
	rules Bx=bad Cx=bad Dy=bad Ax=none Dx=none Ay=bad By=bad
	same "$(suspects)" 'new:B,C new:D'
	rules Dy=bad Ay=bad By=bad Cy=bad Ey=bad
	same "$(suspects)" 'fixed:B,C fixed:D'
}

@test "the one artifact of a second module's fault behind a known pair is not taken for a duplicate" {
	rules Bx=bad Ay=bad
	found crash {a..f}x
	fuzzctl triage
	meet ay
	same "$(suspects) $(bugs 'map(.hits) | join(" ")') $(notices)" 'new:B new:A 6 1 new:1 new:2'
	same "$(find state/found -type f | wc -l)" 3

	# Nor among many.
	rules Bx=bad Ay=bad Cz=bad Dw=bad
	meet w
	found crash {a..k}w kz
	fuzzctl triage
	same "$(bugs 'map("\(.suspects[])=\(.hits)") | join(" ")')" 'B=6 A=1 D=12 C=1'
}

@test "ties that came first become one bug with the majority's" {
	rules Bx=bad Ad=none Cd=none Ed=none Ae=none Ce=none De=none
	meet xd xe
	same "$(suspects)" 'new:B,D new:B,E'
	meet x
	same "$(suspects) $(bugs '.[0].hits') $(notices)" 'new:B 3 new:1 new:2'
	rules Ad=none Cd=none Ed=none Ae=none Ce=none De=none
	same "$(suspects)" fixed:B
}

@test "a tie that turns out to be another module's fault leaves the bug when that is mended" {
	rules Bx=bad Ee=bad Ad=none Cd=none Ed=none Ae=none Ce=none De=none
	meet xd e x
	same "$(suspects)" new:B
	rules Ee=bad Ad=none Cd=none Ed=none Ae=none Ce=none De=none
	same "$(suspects)" 'fixed:B new:B,E'
}

@test "a tie does not join an ignored bug, and has an example for each shape" {
	rules Bx=bad Ee=error Ef=0 Ae=none Ce=none De=none
	meet x
	fuzzctl bug ignore 1
	meet e ef
	same "$(suspects)" 'ignored:B new:B,E'
	same "$(fuzzctl bug show --json 2 | jq -r '.examples | map(.shape) | join(", ")')" 'B=value E=rejected, B=value E=zero'
}

@test "a bug of two suspects joins that of the one that is left" {
	rules Bx=bad Cy=worse
	meet x y xy
	same "$(suspects)" 'new:B new:C new:B,C'
	rules Cy=worse
	same "$(suspects) $(bugs '.[1].hits')" 'fixed:B new:C 2'
}

@test "a suspect that now crashes stays a suspect, and its crash is a bug" {
	rules Bx=bad
	meet x
	SYMBOLIZE=1 rules Bx=crash
	same "$(bugs 'map("\(.status) \(.silent_modules)")[0]')" 'new ["B"]'
	contains "$(bugs '.[1].title')" 'deadly signal in ask'
}

@test "a second fault that was silent when the first was mended becomes a bug when it is back" {
	rules Bx=bad By=error
	meet x y
	rules By=none
	same "$(suspects)" new:B
	rules By=error
	same "$(suspects) $(heard 'map(select(.change == "new").id) | join(" ")')" 'fixed:B new:B 1 2'
}

@test "a bug that has only its printed pair is not fixed when all fall silent" {
	rules Bx=bad
	meet x
	sqlite3 state/fuzzpipe.db "UPDATE example SET suspects = NULL, answers = NULL, signature = 'former',
		report = substr(report, 1, instr(report, 'fuzz-triage: the modules') - 1)"
	rules 'A*=none' 'B*=none' 'C*=none' 'D*=none' 'E*=none'
	same "$(bugs '.[0] | "\(.status) \(.silent_modules | join(","))"')" 'new A,B'
	rules
	same "$(bugs '.[0].status')" fixed
}

@test "a target that logs no answers gets its suspects, no false alarm and no false fix" {
	export TARGET=musig2_key_agg
	rules Bx=bad Dx=none
	meet x
	same "$(bugs '.[0].title')" 'B disagrees with 3 others: Parse failed'
	same "$(bugs '.[0].answers | map(.result // "-") | join(" ")')" 'ok bad ok - ok'
	rules 'B*=none'
	same "$(suspects)" new:B
	fuzzctl run letters
	holds 1 '.surveyed_at and .module_problem == null and .module_shares == null'
}
