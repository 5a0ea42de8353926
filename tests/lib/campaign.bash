# shellcheck shell=bash
# For tests that run campaigns on plain pipes, in a state directory of their own.

load ../lib/common

# shellcheck disable=SC2034 # for the test files
TOYS=$EXAMPLES/toys

# configure: the rest of the configuration comes from standard input. No daemon sees half of it.
configure() {
	{ printf 'state: state\ntextfile: metrics\n' && cat; } >.next.yaml
	# Triage takes time, so only its own tests have it.
	grep -q '^budget:' .next.yaml || echo 'budget: {helpers: 0}' >>.next.yaml
	mv .next.yaml fuzzpipe.yaml
}

campaign_setup() {
	enter_scratch
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	# To unpack the C library's debugging information is nearly half of the symboliser's work on each crash.
	export LLVM_SYMBOLIZER_OPTS=--debug-file-directory=/nonexistent
	configure </dev/null
}

# build_steady [NAME]: ./steady, the toy of that name at a slow pace, for a test that needs a campaign to be
# running and does not care how fast.
build_steady() {
	local built=$BATS_FILE_TMPDIR/unhurried
	needs clang
	[[ -e $built ]] || clang -g -fsanitize=fuzzer -Wl,--wrap=LLVMFuzzerTestOneInput -o "$built" \
		"$TOP/examples/toys/steady.c" "$DATA/engines/unhurried.c" || return
	install "$built" "${1:-steady}"
}

# executable NAME: a script of the shell commands on standard input.
executable() {
	{ echo '#!/bin/bash' && cat; } >"$1"
	chmod +x "$1"
}

# field ID|TARGET JQ-FILTER
field() {
	campaign-db show --json "$1" | jq -r "$2"
}

# holds ID|TARGET JQ-CONDITION
holds() {
	campaign-db show --json "$1" 2>/dev/null | jq -en "input | $2" >/dev/null 2>&1
}

reasons() {
	field "$1" '[.attempts[].reason] | join(" ")'
}

# child_of PID NAME: the id of that process's child of that name.
child_of() {
	pgrep -P "$1" -x "$2"
}
