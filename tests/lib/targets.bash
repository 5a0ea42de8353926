# shellcheck shell=bash disable=SC2154
# For the tests of fuzz-targets and of the configuration, which work on ./fuzzpipe.yaml.

setup() {
	enter_scratch
	cd -P . || return
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	unset "${!COMPOSE_@}"
}

# write FILE LINE...
write() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

# The names of all targets, on one line.
names() {
	fuzz-targets --json "$@" | jq -rs 'map(.name) | join(" ")'
}

# field TARGET FILTER
field() {
	fuzz-targets --json "$1" | jq -cr "$2"
}

# refused PART... [-- ARGUMENT...]: fuzz-targets exits 78 with one line, which holds each part.
refused() {
	local parts=()
	while (($# > 0)) && [[ $1 != -- ]]; do
		parts+=("$1")
		shift
	done
	run --separate-stderr fuzz-targets "${@:2}"
	contains "$stderr" "${parts[@]}" && same "$status" 78 && same "${#stderr_lines[@]}" 1
}
