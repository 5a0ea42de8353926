# shellcheck shell=bash
# For tests of what a replay sees. The target is tests/data/replay/faults.c.

# build_faults NAME COMPILER FLAG...: makes ./NAME, and compiles it once for each test file.
build_faults() {
	local built=$BATS_FILE_TMPDIR/$1
	needs "$2"
	[[ -e $built ]] || AFL_QUIET=1 AFL_DONT_OPTIMIZE=1 "${@:2}" -g -O0 -fno-pie -no-pie -pthread -o "$built" "$DATA/replay/faults.c" || return
	install "$built" "$1"
}

# The title of the finding in the file "event", or else its verdict. A busy host may leave a run
# inconclusive, and then the command is tried again.
title_by() {
	local tries
	for ((tries = 0; tries < 20; tries++)); do
		"$@" >event || return
		[[ $(jq -r .verdict event) == inconclusive ]] || break
	done
	jq -r '.title // .verdict' event
}

# title_of WORD [OPTION]... TARGET: what fuzz-triage and fuzz-exec make of that input.
title_of() {
	printf %s "$1" >input
	title_by fuzz-triage replay --runs 1 input -- fuzz-exec "${@:2}"
}

# bare_title_of WORD OPTION... -- COMMAND...: the same without fuzz-exec.
bare_title_of() {
	printf %s "$1" >input
	title_by fuzz-triage replay --runs 1 input "${@:2}"
}
