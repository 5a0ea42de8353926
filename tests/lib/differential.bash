# shellcheck shell=bash
# shellcheck disable=SC2119,SC2120 # the test files pass the flags
# For tests of differential fuzzing on plain pipes. The fuzzer is that of examples/compose, and its inputs
# need no header: see tests/data/triage/headless.c.

load ../lib/triage

# build_modules [FLAG]...: replaces ./fuzzer, as a build does.
build_modules() {
	local built=$BATS_FILE_TMPDIR/fuzzer$*
	[[ -e $built ]] || clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer -Wl,--wrap=LLVMFuzzerTestOneInput "$@" \
		-o "$built" "$TOP"/examples/compose/src/*.c "$DATA/triage/headless.c" || return
	install "$built" fuzzer
}

differential_setup() {
	needs clang
	campaign_setup
	build_modules
	configure <<-END
		budget: {helpers: 1}
		notify: [{command: [tee, -a, notices]}]
		targets:
		  script: {command: [./fuzzer], env: {FUZZ: script}, seeds: seeds}
		  address_parse: {command: [./fuzzer], env: {FUZZ: address_parse}}
	END
	mkdir seeds
	# Alpha gets the first wrong. The modules agree on the others, and Delta declines the second.
	for text in 21- 22+ 23+; do printf %s "$text" >"seeds/${text:0:2}"; done
}

# artifacts TARGET TEXT...: records an artifact of the target for each text.
artifacts() {
	local text
	mkdir -p "state/found/$1"
	for text in "${@:2}"; do
		printf %s "$text" >"state/found/$1/crash-$(printf %s "$text" | sha1sum | cut -c1-40)"
	done
	crashwatch --once "state/found/$1" | campaign-db ingest --target "$1"
}

# Each bug as STATUS:SUSPECTS, in the order of their ids.
suspects() {
	bugs 'map("\(.status):\(.suspects | join(","))") | join(" ")'
}

# heard JQ-FILTER: over the list of all notices.
heard() {
	notifyd --once >/dev/null || return
	touch notices
	jq -rs "$1" notices
}
