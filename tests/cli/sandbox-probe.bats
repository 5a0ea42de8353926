#!/usr/bin/env bats
# Under triage, fuzz-exec probes which confinement the host allows only after a replay has failed to start.
# shellcheck disable=SC2016 # scripts for other shells

load ../lib/campaign
load ../lib/replay

setup() {
	needs bwrap
	campaign_setup
	build_faults faults clang -fsanitize=fuzzer,address
	configure <<<'targets: {t: {command: [./faults]}}'
	mkdir path
}

# bwrap_refuses OPTION: the real bwrap, but for a call with that option. It notes the last word of each call.
bwrap_refuses() {
	executable path/bwrap <<-END
		for word; do [ "\$word" != $1 ] || refused=1; done
		echo "\${word##*/}" >>$PWD/calls
		[ -z "\${refused-}" ] || { echo 'bwrap: Operation not permitted' >&2; exit 1; }
		exec $(command -v bwrap) "\$@"
	END
	PATH=$PWD/path:$PATH
}

@test "a replay that starts needs no probe" {
	bwrap --unshare-pid --ro-bind / / --proc /proc true || skip 'this host forbids a new /proc'
	bwrap_refuses --nothing
	contains "$(title_of say t)" 'in say_and_abort'
	same "$(sort -u calls)" input-1
}

@test "where a new /proc is forbidden, the replay is confined without one" {
	bwrap_refuses --proc
	contains "$(title_of say t)" 'in say_and_abort'
	same "$(tail -n 4 calls | xargs)" 'input-1 true true input-1'
}

@test "where bwrap cannot work, the replay says that it is unconfined" {
	bwrap_refuses --dev
	contains "$(title_of say t)" 'in say_and_abort'
	contains "$(jq -r .report event)" 't runs unconfined: bwrap: Operation not permitted'
}

# stalls PROGRAM WORD: a call with that word never ends. Any other succeeds, and describes an image.
stalls() {
	executable "path/$1" <<-END
		echo "\$*" >>$PWD/calls
		for word; do [ "\$word" != $2 ] || exec sleep 100000; done
		echo '[{"Id": "sha256:1", "Config": {"Entrypoint": ["/fuzzer"]}}]'
	END
	PATH=$PWD/path:$PATH
}

# Runs a command on a clock that is a hundred times as fast.
hurried() {
	needs faketime
	ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 faketime -f '+0 x100' "$@"
}

@test "a probe that times out leads to no weaker sandbox, and is no verdict" {
	stalls bwrap --proc
	echo -n say >input
	run ! hurried fuzz-exec t input
	contains "$output" 'the host was too slow to answer: bwrap'
	lacks "$output" unconfined say_and_abort
	same "$(wc -l <calls)" 1

	rm path/bwrap
	run ! fuzz-exec t input
	contains "$output" say_and_abort
	lacks "$output" unconfined
}

@test "a container's probe that times out blames the host, and not the paths" {
	stalls docker run
	echo 'services: {s: {image: i, entrypoint: [/fuzzer, -artifact_prefix=/crash/]}}' >compose.yaml
	configure <<<'sources: [{compose: compose.yaml}]'
	run hurried fuzz-doctor host-paths
	contains "$output" 'the host was too slow to answer: docker'
	lacks "$output" host-path:
}
