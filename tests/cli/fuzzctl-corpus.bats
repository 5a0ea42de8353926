#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/campaign
load ../lib/corpus

LIVE=state/corpus/t/live
CURRENT=state/corpus/t/current

setup_file() {
	build_initial "$BATS_FILE_TMPDIR/fuzzer" clang
}

setup() {
	campaign_setup
	cp "$BATS_FILE_TMPDIR/fuzzer" .
	inputs $LIVE a1 a22 b1 b22
}

teardown() {
	end_background
}

# targets YAML: with helpers.
targets() {
	configure <<<"budget: {helpers: 1}"$'\n'"targets: $1"
}

minimised() {
	fuzzctl corpus minimise --json "$@" | jq -r .target | xargs
}

@test "corpus minimise takes a target's seeds, limit and aside, publishes, and prunes" {
	targets '{t: {command: [./fuzzer], seeds: seeds, max-len: 3}}'
	mv fuzzpipe.yaml "it's (a) file;.yaml"
	inputs seeds c1 c22 x
	inputs state/aside/t "$(sha1 x)"
	inputs $LIVE y4444 '!'
	run -0 --separate-stderr fuzzctl corpus minimise --config "it's (a) file;.yaml" --json t
	same "$(jq -c '[.target, .generation, .inputs, .bytes, .minimised, .oversized]' <<<"$output")" '["t",1,3,6,true,1]'
	same "$(contents $CURRENT), $(contents $LIVE), $(names state/staging)" 'a1 b1 c1, a1 b1 y4444, '
}

@test "an AFL++ target is minimised by afl-cmin" {
	needs afl-clang-fast afl-cmin
	build_initial fuzzer afl-clang-fast
	targets '{t: {command: [./fuzzer], engine: aflpp}}'
	run -0 fuzzctl corpus minimise t
	same "$output" 'Published generation 1 of t: 2 inputs, 4B, minimised from 4'
	same "$(contents $CURRENT), $(contents $LIVE)" 'a1 b1, a1 b1'
}

@test "a corpus of the user's own is published from when named, and never pruned" {
	inputs mine a1 a22
	targets '{keyed: {command: [./fuzzer], corpus: mine}, worded: {command: [./fuzzer, mine]}, t: {command: [./fuzzer]}}'
	run -0 --separate-stderr minimised --all
	same "$output" t
	contains "$stderr" 'skipping keyed: its corpus is a directory of your own' 'skipping worded'
	same "$(minimised keyed worded)" 'keyed worded'
	same "$(contents state/corpus/worded/current), $(contents mine)" 'a1, a1 a22'
}

@test "a target that cannot be minimised is an error when named, and skipped under --all" {
	echo 'services: {boxed: {image: fuzzer}}' >compose.yml
	targets '{other: {command: [/bin/true], engine: command}, fresh: {command: [./fuzzer]}, t: {command: [./fuzzer]}}'
	echo 'sources: [{compose: compose.yml, include: [boxed]}]' >>fuzzpipe.yaml
	run -78 fuzzctl corpus minimise boxed other fresh t
	contains "$output" 'boxed: it runs in a container' 'other: its engine has no minimiser' 'fresh: it has no inputs yet' \
		'generation 1 of t'
	run -0 fuzzctl corpus minimise --all
	contains "$output" 'skipping boxed' 'skipping other' 'skipping fresh' 'generation 2 of t'
	run -78 fuzzctl corpus minimise tt
	for arguments in '' minimise 'minimise t --all' 'shrink t'; do
		# shellcheck disable=SC2086
		run -2 fuzzctl corpus $arguments
	done
}

@test "a target that cannot run loses nothing, and keeps no other from its turn" {
	executable broken <<<'exit 1'
	inputs state/corpus/broken/live a1 a22
	targets '{broken: {command: [./broken], engine: libfuzzer}, t: {command: [./fuzzer]}}'
	run -1 fuzzctl corpus minimise broken t
	contains "$output" 'broken: the replay failed' 'generation 1 of t'
	same "$(contents state/corpus/broken/live)" 'a1 a22'
	not test -e state/corpus/broken/current
}

@test "--if-due takes a corpus that has gained a tenth, and none without helpers" {
	configure <<<'targets: {t: {command: [./fuzzer]}}'
	same "$(minimised --all --if-due)" ''
	targets '{t: {command: [./fuzzer]}, fresh: {command: [./fuzzer]}}'
	same "$(minimised --all --if-due)" t
	run -0 fuzzctl corpus minimise --all --if-due
	same "$output" ''

	inputs twenty a{10..29}
	fuzz-corpus publish --root state --target t twenty
	cp $CURRENT/* $LIVE
	inputs $LIVE c1
	same "$(minimised --all --if-due)" ''
	inputs $LIVE c22
	same "$(minimised --all --if-due)" t
}

@test "a signal ends it with nothing published and nothing left" {
	executable stuck <<<"exec sleep 600.$$"
	targets '{t: {command: [./stuck], engine: libfuzzer}}'
	background fuzzctl corpus minimise t
	eventually pgrep -xf "sleep 600.$$"
	kill -TERM "$pid"
	status=0
	wait "$pid" || status=$?
	same "$status $(names state/staging)$(names state/corpus/t/versions)" '75 '
	eventually not pgrep -xf "sleep 600.$$"
}
