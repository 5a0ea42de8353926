# shellcheck shell=bash
# For tests of published corpora.

# inputs DIRECTORY CONTENT...: a file for each content, named after it.
inputs() {
	local content
	mkdir -p "$1"
	for content in "${@:2}"; do printf %s "$content" >"$1/$content"; done
}

# contents DIRECTORY: what its files hold, sorted, on one line.
contents() {
	awk 1 "$1"/* | LC_ALL=C sort | xargs
}

# names DIRECTORY: all that is in it, on one line. One that cannot be read does not pass for empty.
names() {
	{ ls -A "$1/" || echo unreadable; } | LC_ALL=C sort | xargs
}

sha1() {
	printf %s "$1" | sha1sum | cut -c-40
}

# build_initial PROGRAM COMPILER...: a target whose coverage is the first byte alone.
build_initial() {
	AFL_QUIET=1 "${@:2}" -O0 -fsanitize=fuzzer -o "$1" "$DATA/corpus/initial.c"
}

# findings: the kind and the contents of each recorded artifact, on one line.
findings() {
	local kind path
	campaign-db crashes --json | jq -r '"\(.kind) \(.path)"' | while read -r kind path; do
		echo "$kind:$(<"$path")"
	done | LC_ALL=C sort | xargs
}

# crash_steady TARGET CORPUS: in a box, gives the running toy steady the input that crashes it, and waits for that.
crash_steady() {
	printf 'open sesame' | put "$2/password" && eventually has_crashed_on_password "$@"
}

# libFuzzer reads a corpus again only if its time, in whole seconds, has changed.
has_crashed_on_password() {
	box touch -c "$2/password" "$2" && holds "$1" '.crash_count > 0'
}

# key NUMBER: what opens that lock of tests/data/corpus/locks.c.
key() {
	printf %08x $(((100 + $1) * 2654435761 & 0xffffffff))
}

# keys DIRECTORY TAIL NUMBER...: an input for each lock.
keys() {
	local number
	for number in "${@:3}"; do inputs "$1" "$(key "$number")$2"; done
}

# build_locks PROGRAM COMPILER
build_locks() {
	AFL_QUIET=1 "$2" -O0 -fsanitize=fuzzer -o "$1" "$DATA/corpus/locks.c"
}
