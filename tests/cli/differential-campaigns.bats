#!/usr/bin/env bats
# The modules of a differential campaign: which are loaded, and which still answer.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/differential

MENDED=(-DMEND_ALPHA -DMEND_EPSILON -DMEND_GAMMA)

setup() {
	differential_setup
	build_modules "${MENDED[@]}"
	# A limit of time may be over before the fuzzer has listed its modules.
	sed -i 's|\[./fuzzer]|[./fuzzer, -runs=2000]|' fuzzpipe.yaml
}

teardown() {
	end_background
}

# answering ID: the modules that answer any input of the sample.
answering() {
	field "$1" '.module_shares | map(select(.answers > 0).module) | sort | join(" ")'
}

@test "a sound campaign keeps each module's share of answers, and its history has the modules" {
	fuzzctl run script
	same "$(answering 1)" 'Alpha Beta Delta Epsilon Gamma'
	holds 1 '.module_problem == null and all(.module_shares[]; .answers <= .inputs and .inputs >= 3)'
	same "$(heard length)" 0
	contains "$(fuzzctl history script)" Alpha,Beta,Delta,Epsilon,Gamma
	same "$(fuzzctl history --json script | jq -c '[.loaded_modules[0], .builds[0].modules]')" '["Alpha",null]'
	contains "$(fuzzctl show 1)" 'loaded      Alpha, Beta, Delta, Epsilon, Gamma' 'Delta    TALLY_LITE'
	same "$(campaign-db metrics | metric fuzz_module_answer_ratio | awk '$1 > 0 && $1 <= 1' | wc -l)" 5
}

@test "a running campaign in which one module answers says so in status, a notice and a metric" {
	build_modules "${MENDED[@]}" -DNO_GAMMA_LIBRARY
	sed -i 's/, -runs=2000//' fuzzpipe.yaml
	background fuzzctl run script --modules ALPHA,GAMMA --env UNHURRIED=1
	# The survey that tells comes four times as late as the first.
	PATIENCE=300 eventually holds 1 '.module_problem'
	contains "$(fuzzctl status script)" running 'compares nothing: only Alpha answers'
	same "$(campaign-db metrics | metric 'fuzz_module_problem')" 1
	same "$(campaign-db metrics | metric 'fuzz_module_answer_ratio.*"Gamma"')" 0
	fuzzctl stop 1
	wait "$pid"
	fuzzctl triage
	same "$(heard 'map("\(.event) \(.campaign_id) \(.module_shares | length)")[]')" 'modules 1 2'
	contains "$(heard '.[0].text')" 'Check the modules of script: compares nothing: only Alpha answers'
}

@test "a module that has stopped since the last build is announced once, and shows until it answers again" {
	fuzzctl run script
	build_modules "${MENDED[@]}" -DNO_GAMMA_LIBRARY
	fuzzctl triage
	same "$(field 1 .module_problem)" 'Gamma has stopped answering'
	contains "$(fuzzctl status script)" 'Gamma has stopped answering'

	build_modules "${MENDED[@]}" -DNO_GAMMA_LIBRARY
	fuzzctl triage
	same "$(field 1 .module_problem) $(heard length)" 'Gamma has stopped answering 1'
	run -0 fuzzctl run script
	contains "$output" 'Gamma has stopped answering'

	build_modules "${MENDED[@]}"
	fuzzctl triage
	same "$(field 2 .module_problem)" null
}

@test "a large corpus in which few inputs are valid is no cause for alarm" {
	mkdir -p state/corpus/script
	# These are too long for the fuzzer.
	for i in {100..499}; do printf %070d "$i" >"state/corpus/script/$i"; done
	sed -i "s|-runs=2000], env: {FUZZ: script}, seeds: seeds|-runs=0], env: {FUZZ: script}, corpus: state/corpus/script|" fuzzpipe.yaml
	cp seeds/21 state/corpus/script/last
	fuzzctl run script
	same "$(field 1 '"\(.module_problem) \(.module_shares[0] | "\(.answers) of \(.inputs)")"')" 'null 1 of 401'

	build_modules "${MENDED[@]}" -DNO_GAMMA_LIBRARY
	fuzzctl triage
	same "$(field 1 .module_problem)" 'Gamma has stopped answering'
}

@test "a module that never had the target, or is not chosen, has not stopped" {
	echo '  roundtrip: {command: [./fuzzer, -seed=1, -runs=2000], env: {FUZZ: roundtrip}}' >>fuzzpipe.yaml
	fuzzctl run roundtrip
	same "$(answering 1) $(field 1 .module_problem)" 'Alpha Beta Delta Gamma null'
	fuzzctl run roundtrip --modules ALPHA,BETA
	same "$(answering 2) $(field 2 .module_problem) $(heard length)" 'Alpha Beta null 0'
}

@test "a campaign with other modules does not hide that one has stopped" {
	fuzzctl run script
	fuzzctl run script --modules ALPHA,BETA
	fuzzctl run script --env GAMMA_LIBRARY=/missing
	same "$(field 3 .module_problem)" 'Gamma has stopped answering'
}

@test "a silent suspect is announced once, and its bug is judged again when its library is back" {
	build_modules
	touch library
	sed -i "s|{FUZZ: script}|{FUZZ: script, GAMMA_LIBRARY: $PWD/library, MODULES: 'BETA,GAMMA,TALLY_LITE'}|" fuzzpipe.yaml
	printf 82/ >seeds/82
	run -1 fuzzctl run script
	same "$(suspects)" new:Gamma
	rm library seeds/82
	build_modules -DMEND_GAMMA
	fuzzctl triage
	same "$(suspects) $(heard 'map(select(.event == "modules").problem)[]')" 'new:Gamma Gamma has stopped answering'

	touch library
	fuzzctl run script
	same "$(suspects)" fixed:Gamma
}

@test "--modules takes names and keys, lists the valid ones in a refusal, and warns of one" {
	run -0 --separate-stderr fuzzctl run script --modules 'Delta, epsilon,ALPHA'
	same "$(field 1 '"\(.builds[0].modules) \(.loaded_modules | join(","))"')" 'TALLY_LITE,REFERENCE,ALPHA Alpha,Delta,Epsilon'
	lacks "$stderr" compared

	run -78 fuzzctl run script --modules Alpha,Omega
	contains "$output" "script has no module 'Omega'; choose among Alpha (ALPHA), Beta (BETA), Gamma (GAMMA), Epsilon (REFERENCE), Delta (TALLY_LITE)"

	run -0 --separate-stderr fuzzctl run script --modules Beta
	contains "$stderr" 'with only the module Beta, nothing is compared'
	same "$(field 3 .module_problem)" 'compares nothing: only Beta is loaded'
}
