#!/usr/bin/env bats
# From a differential fuzzer's mismatches to bugs, and to their fixes.
# shellcheck disable=SC2154 # background sets pid
# shellcheck disable=SC2016 # scripts for other shells

load ../lib/differential

setup() {
	differential_setup
}

teardown() {
	end_background
}

# three_faults TARGET: fuzzes until 30 artifacts and three bugs have come.
three_faults() {
	background fuzzctl run "$1" --keep-going
	export PATIENCE=600
	eventually holds 1 '.crash_count >= 30'
	eventually bugs_hold 'length >= 3'
	fuzzctl stop 1
	wait "$pid" || true
	fuzzctl triage

	same "$(suspects | xargs -n1 | sort | xargs)" 'new:Alpha new:Epsilon new:Gamma'
	# A stop can end a worker that has created its artifact and not yet written it.
	same "$(bugs 'map(.hits) | add')" "$(campaign-db crashes --json | jq -s 'map(select(.size > 0)) | length')"
	same "$(heard 'map(select(.event == "bug") | "\(.change):\(.suspects[])") | sort | join(" ")')" 'new:Alpha new:Epsilon new:Gamma'
	bugs_hold 'all(.minimised)'
	echo "# $1: $(field 1 .crash_count) artifacts: $(bugs 'map(.hits) | join(" ")')" >&3
}

# bats test_tags=slow
@test "three faults in three modules are three bugs, although the message holds the input" {
	three_faults script
	bugs_hold 'all(.title | test("^[A-Za-z]+ disagrees with [34] others: Script evaluation failed$"))'
}

@test "three faults in three modules are three bugs, although the driver never flushes" {
	three_faults address_parse
	bugs_hold 'all(.title | test("^[A-Za-z]+ disagrees with [34] others \\(address_parse\\)$"))'
	contains "$(fuzzctl bug show --json 1 | jq -r '.examples[0].results')" 'MISMATCH DETECTED between'
}

@test "bug show, the notice and the export have every answer, and who gave none" {
	artifacts script '23*'
	fuzzctl triage
	same "$(bugs '.[0].title')" 'Epsilon disagrees with 3 others: Script evaluation failed'
	answers=$(bugs '.[0].answers | map("\(.module)=\(.result)=\(.suspect)") | join(" ")')
	wrong=$(bugs '.[0].answers[3].result')
	same "$answers" "Alpha=6=false Beta=6=false Delta=null=false Epsilon=$wrong=true Gamma=6=false"
	[[ $wrong != 6 ]]
	table=('Beta              6' 'Delta             (no answer)' "Epsilon  suspect  $wrong")
	contains "$(fuzzctl bug show 1)" 'suspects    Epsilon' "${table[@]}"
	fuzzctl bug export 1 bundle
	contains "$(<bundle/README.md)" "${table[@]}"
	never_prints '"module"' fuzzctl bug show 1
	never_prints '"module"' cat bundle/README.md
	same "$(heard '.[0].answers | map("\(.module)=\(.result)=\(.suspect)") | join(" ")')" "$answers"
	contains "$(heard '.[0].text')" "[Alpha: 6; Beta: 6; Delta: no answer; Epsilon: $wrong; Gamma: 6]"
}

@test "neither the input nor an innocent neighbour is part of a bug, but the target is" {
	artifacts script '24*' '23*' $'2\n4*\nit failed badly\n#7' $'24*\nResult: 1\nModule: Beta\n'
	artifacts address_parse 1.256 1.258
	fuzzctl triage
	same "$(bugs 'map("\(.target) \(.suspects[]) \(.hits)") | sort | join(", ")')" 'address_parse Epsilon 2, script Epsilon 4'
}

# asked_for TARGET TEXT...: triages those as a flood, and prints how often the modules were asked.
asked_for() {
	executable counted <<-END
		[[ \$MODULES != BETA ]] || echo >>"$PWD/asked"
		exec "$PWD/fuzzer" "\$@"
	END
	sed -i 's|command: \[./fuzzer\]|command: [./counted], sandbox: false|' fuzzpipe.yaml
	artifacts "$@"
	# Without the jobs for examples, which ask too.
	for id in $(campaign-db crashes --json | jq .id | sort -n); do triaged --job "crash:$id"; done
	wc -l <asked
}

@test "in a flood the modules are asked for each newly printed pair, and at hits 2, 4, 8 and so on" {
	# Delta answers all of the first ten, and declines the last.
	mapfile -t texts < <(for i in {1..10}; do printf '24*%s\n' "$(printf '0%.0s' $(seq "$i"))"; done)
	same "$(asked_for script "${texts[@]}" '23*')" 5
	same "$(bugs 'map("\(.suspects[]) \(.hits)") | join(", ")')" 'Epsilon 11'
}

@test "a tie names all who answered, and is one bug with a mismatch whose suspects it contains" {
	# Of these three, only Alpha and Beta answer when Delta declines.
	sed -i 's/{FUZZ: script}/{FUZZ: script, MODULES: "ALPHA,BETA,TALLY_LITE"}/' fuzzpipe.yaml
	artifacts script 14-
	fuzzctl triage
	same "$(suspects)" new:Alpha,Beta
	same "$(bugs '.[0].title')" 'Alpha and Beta disagree, with no majority: Script evaluation failed'

	artifacts script 12-
	fuzzctl triage
	same "$(suspects)" new:Alpha
	same "$(bugs '.[0].title')" 'Alpha disagrees with 2 others: Script evaluation failed'
	artifacts script 17-
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].hits') $(notices)" 'new:Alpha 3 new:1'
}

@test "a tie does not join a bug whose suspects gave no answer to it" {
	artifacts script 82/
	fuzzctl triage
	sed -i 's/{FUZZ: script}/{FUZZ: script, MODULES: "ALPHA,BETA"}/' fuzzpipe.yaml
	artifacts script 14-
	fuzzctl triage
	same "$(suspects)" 'new:Gamma new:Alpha,Beta'
}

@test "of two faults in one module, the second is announced once the first is mended" {
	build_modules -DSECOND_ALPHA_FAULT
	artifacts script 12-
	fuzzctl triage
	artifacts script 12+
	fuzzctl triage
	same "$(suspects) $(notices)" 'new:Alpha new:1'

	build_modules -DSECOND_ALPHA_FAULT -DMEND_ALPHA
	fuzzctl triage
	same "$(suspects) $(notices)" 'fixed:Alpha new:Alpha new:1 new:2'
	same "$(<"$(bugs '.[1].reproducer')") $(bugs '.[1].split_from')" '12+ 1'

	build_modules -DMEND_ALPHA
	fuzzctl triage
	same "$(suspects)" 'fixed:Alpha fixed:Alpha'
}

@test "a suspect that falls silent fixes nothing, and that is announced" {
	artifacts script 82/
	fuzzctl triage
	build_modules -DNO_GAMMA_LIBRARY
	fuzz-exec script "$(bugs '.[0].reproducer')" >/dev/null
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].silent_modules[]')" 'new:Gamma Gamma'
	contains "$(fuzzctl bugs)" '(a module is silent)'
	contains "$(fuzzctl bug show 1)" 'not fixed   Gamma no longer answers its input'
	same "$(heard '.[1:] | map(.text)[]')" \
		'Check the modules of script: bug 1 stays open: Gamma no longer answers its input, and silence is no fix'

	build_modules -DNO_GAMMA_LIBRARY -DMEND_ALPHA
	fuzzctl triage
	same "$(suspects) $(heard length)" 'new:Gamma 2'
	build_modules
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].silent_modules')" 'new:Gamma null'
	build_modules -DMEND_GAMMA
	fuzzctl triage
	same "$(suspects)" fixed:Gamma
}

@test "nor does a suspect that is left out, or has nobody left to agree with" {
	artifacts script 12-
	fuzzctl triage
	sed -i 's/{FUZZ: script}/{FUZZ: script, MODULES: "BETA,GAMMA"}/' fuzzpipe.yaml
	build_modules
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].silent_modules[]')" 'new:Alpha Alpha'

	sed -i 's/BETA,GAMMA/ALPHA/' fuzzpipe.yaml
	build_modules
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].silent_modules | join(",")')" 'new:Alpha Beta,Delta,Epsilon,Gamma'
}

@test "an innocent module that falls silent neither fixes a bug nor keeps it open" {
	artifacts script 12-
	fuzzctl triage
	build_modules -DNO_GAMMA_LIBRARY
	fuzzctl triage
	same "$(suspects) $(bugs '.[0].silent_modules')" 'new:Alpha null'
	build_modules -DNO_GAMMA_LIBRARY -DMEND_ALPHA
	fuzzctl triage
	same "$(suspects)" fixed:Alpha
}
