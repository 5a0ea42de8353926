# shellcheck shell=bash
# shellcheck disable=SC2016,SC2119,SC2120 # quotes for YAML; the test files pass the flags
# For tests of triage on plain pipes. The target is tests/data/triage/letters.c.

load ../lib/campaign

# build_letters [FLAG]...: replaces ./letters, as a build does.
build_letters() {
	local built=$BATS_FILE_TMPDIR/letters$*
	[[ -e $built ]] || clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer,address "$@" -o "$built" "$DATA/triage/letters.c" || return
	install "$built" letters
}

# triage_configure: more of the configuration comes from standard input. A stall of the host leaves a
# replay without a verdict unless INPUT_TIMEOUT, in seconds, is well above it.
triage_configure() {
	configure <<-END
		budget: {helpers: 1}
		targets: {letters: {command: [./letters, -timeout=${INPUT_TIMEOUT:-1}]${PATTERN:+, pattern: '$PATTERN'}}}
		notify: [{command: [tee, -a, notices]}]
		$(cat)
	END
}

triage_setup() {
	needs clang
	campaign_setup
	build_letters
	triage_configure </dev/null
	mkdir -p state/found
}

# found KIND INPUT...: records each as an artifact of letters.
found() {
	local input
	for input in "${@:2}"; do printf %s "$input" >"state/found/$1-$(printf %s "$input" | sha1sum | cut -c1-40)"; done
	crashwatch --once state/found | campaign-db ingest --target letters
}

# bugs JQ-FILTER: over the list of all.
bugs() {
	local all
	all=$(campaign-db bugs --json) && jq -rs "$1" <<<"$all"
}

bugs_hold() {
	[[ $(bugs "$1") == true ]]
}

# The changes that the receiver has heard of, with their bugs.
notices() {
	notifyd --once >/dev/null || return
	[[ ! -e notices ]] || jq -r '"\(.change // .state):\(.id // .campaign_id)"' notices | xargs
}
