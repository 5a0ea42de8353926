# shellcheck shell=bash
# For tests that need bugs of several sorts. The target is tests/data/triage/harms.c.

load ../lib/campaign

# build_harms [FLAG]...: replaces ./harms.
build_harms() {
	local built=$BATS_FILE_TMPDIR/harms$*
	needs clang
	[[ -e $built ]] || clang -g -O0 -no-pie -fsanitize=fuzzer,address "$@" -o "$built" "$DATA/triage/harms.c" || return
	install "$built" harms
}

# configure_harms [LINE]...
configure_harms() {
	printf '%s\n' 'budget: {helpers: 1}' "targets: {harms: {command: [./harms, -timeout=2], env: {${ENV-}}}}" "$@" | configure
}

# harm INPUT...: each becomes a bug, in that order. No receiver hears of it yet.
harm() {
	local input
	mkdir -p state/found
	for input; do
		printf %s "$input" >"state/found/crash-${input:0:20}"
		crashwatch --once state/found | campaign-db ingest --target harms
		triaged --once || return
	done
}

# bug JQ-FILTER [ID]
bug() {
	campaign-db bug show "${2:-1}" --json | jq -r "$1"
}
