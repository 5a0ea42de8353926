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
	same "$(jq -c '[.target, .generation, .inputs, .bytes, .failed, .oversized]' <<<"$output")" '["t",1,3,6,1,1]'
	same "$(contents $CURRENT), $(contents $LIVE), $(names state/staging)" 'a1 b1 c1, a1 b1 c1 y4444, '
}

@test "an AFL++ target is minimised by afl-cmin" {
	needs afl-clang-fast afl-cmin
	build_initial fuzzer afl-clang-fast
	targets '{t: {command: [./fuzzer], engine: aflpp}}'
	run -0 fuzzctl corpus minimise t
	same "$output" 'Published generation 1 of t: 2 inputs, 4B, minimised from 4'
	same "$(contents $CURRENT), $(contents $LIVE)" 'a1 b1, a1 b1'
}

@test "a folder that the target names is minimised in place, but never by the timer" {
	inputs keyed a1 a22 .keep && inputs worded a1 a22 && inputs worded/below b22
	targets '{keyed: {command: [./fuzzer], corpus: keyed}, worded: {command: [./fuzzer, worded]}, t: {command: [./fuzzer]}}'
	printf a333 >keyed/.keep
	same "$(minimised --all --if-due), $(names keyed)" 't, .keep a1 a22'
	same "$(minimised --all)" 'keyed t worded'
	same "$(names keyed), $(names worded), $(contents state/corpus/worded/current)" '.keep a1, a1 below, a1'
}

@test "a folder that two targets share keeps what either needs" {
	build_locks locks clang
	inputs shared a1 a22 z1 z4444444444 && ln -s shared alias
	keys shared '' 1 2 && keys shared more 1
	inputs seeds b1
	targets '{one: {command: [./fuzzer], corpus: shared, seeds: seeds}, two: {command: [./locks, alias]}}'
	same "$(minimised --all)" 'one two'
	contains "$(contents shared)" a1 b1 z1 "$(key 1)" "$(key 2)"
	same "$(contents shared | xargs -n1 | grep -cE 'a22|more')" 0
	never_prints a22 contents state/corpus/one/current
}

@test "the timer prunes a shared folder in the state directory" {
	inputs state/shared a1 a22
	targets '{one: {command: [./fuzzer], corpus: state/shared}, two: {command: [./fuzzer], corpus: state/shared}}'
	same "$(minimised --all --if-due), $(contents state/shared)" 'one two, a1'
	prints_nothing minimised --all --if-due
}

@test "a shared folder is left as it is if one of its targets cannot merge" {
	inputs shared a1 a22
	executable broken <<<'exit 1'
	for other in '[./broken], engine: libfuzzer' '[./broken], engine: command' '[./missing]'; do
		targets "{one: {command: [./fuzzer], corpus: shared}, two: {corpus: shared, command: $other}}"
		run -0 fuzzctl corpus minimise one
		contains "$output" 'shared is left as it is, since it is also the corpus of two: '
		same "$(contents shared), $(contents state/corpus/one/current)" 'a1 a22, a1'
	done
}

@test "a shared folder keeps what a running target adds meanwhile, and what is too long for one to judge" {
	inputs shared a1 a22 a4444
	executable adding <<<"printf a333 >$PWD/shared/late; exec $PWD/fuzzer \"\$@\""
	targets '{one: {command: [./fuzzer], corpus: shared, max-len: 4}, two: {command: [./adding], engine: libfuzzer, corpus: shared, sandbox: false}}'
	same "$(minimised one), $(contents shared)" 'one two, a1 a333 a4444'
}

@test "an input that crashes is recorded once and set aside, and comes back when it passes" {
	targets '{t: {command: [./fuzzer]}}'
	inputs $LIVE '!1' '!22'
	run -0 fuzzctl corpus minimise t
	contains "$output" 'minimised from 6; 2 failed'
	same "$(findings), $(contents state/aside/t), $(contents $LIVE)" 'crash:!1 crash:!22, !1 !22, a1 b1'
	fuzzctl corpus import t state/aside/t
	same "$(findings), $(contents state/aside/t)" 'crash:!1 crash:!22, !1 !22'
	fuzzctl triage
	same "$(campaign-db bugs --json | jq .hits)" 2

	build_initial fuzzer clang -DSTEADY
	fuzzctl corpus import t state/aside/t
	same "$(contents $LIVE), $(names state/aside/t)" '!1 a1 b1, '
}

@test "a build on which every input fails costs none" {
	rm $LIVE/* && inputs $LIVE '!1' '!22'
	targets '{t: {command: [./fuzzer]}}'
	run -1 fuzzctl corpus minimise t
	contains "$output" 'no input passes'
	same "$(findings), $(contents $LIVE)" 'crash:!1 crash:!22, !1 !22'
}

@test "leaks and hangs are findings too, and an input that was only slow once is kept" {
	clang -O0 -fsanitize=fuzzer,address -o faults "$DATA/corpus/faults.c"
	targets "{t: {command: [./faults, -timeout=1], sandbox: false, env: {SLOW_ONCE: $PWD/token}}}"
	rm $LIVE/* && inputs $LIVE a1 l1 l22 k333 h1 s1
	touch token
	fuzzctl corpus minimise t
	not test -e token
	same "$(findings), $(contents $LIVE)" 'leak:l1 leak:l22 timeout:h1, a1 k333 s1'
}

@test "what crashes or hangs an AFL++ target is a finding" {
	AFL_QUIET=1 afl-clang-fast -O0 -o planted "$DATA/engines/planted.c"
	build_initial driver afl-clang-fast
	targets '{t: {command: [./planted], engine: aflpp, env: {PLANTED: "1"}}, d: {command: [./driver], engine: aflpp}}'
	inputs $LIVE $'\xc0' $'\xc1x' $'\xe0'
	run -0 --separate-stderr fuzzctl corpus minimise --json t
	same "$(jq .failed <<<"$output") $(campaign-db crashes --json | jq -r .kind | sort | xargs)" '3 crash crash timeout'
	inputs state/corpus/d/live '!' a1 a22
	fuzzctl corpus minimise d
	same "$(contents state/corpus/d/live), $(contents state/findings/d)" 'a1, !'
}

@test "an input that the engine adds meanwhile stays" {
	executable adding <<<"printf c1 >$PWD/$LIVE/late; exec $PWD/fuzzer \"\$@\""
	targets '{t: {command: [./adding], engine: libfuzzer, sandbox: false}}'
	fuzzctl corpus minimise t
	same "$(contents $CURRENT), $(contents $LIVE)" 'a1 b1, a1 b1 c1'
}

@test "blanks and quotes in paths keep neither engine from minimising" {
	needs afl-clang-fast afl-cmin
	mkdir "Ann's files"
	cd "Ann's files"
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	mv ../fuzzer 'a fuzzer'
	build_initial afl afl-clang-fast
	for target in '["./a fuzzer"]' '[./afl], engine: aflpp'; do
		for sandbox in true false; do
			rm -rf state
			inputs $LIVE a1 a22 b1 b22
			targets "{t: {command: $target, sandbox: $sandbox}}"
			run -0 fuzzctl corpus minimise t
			same "$target $sandbox: $(contents $CURRENT)" "$target $sandbox: a1 b1"
		done
	done
}

@test "a target that cannot be minimised is an error when named, and skipped under --all" {
	echo 'services: {boxed: {image: fuzzer}}' >compose.yml
	targets '{other: {command: [/bin/true], engine: command}, fresh: {command: [./fuzzer]}, t: {command: [./fuzzer]}}'
	echo 'sources: [{compose: compose.yml, include: [boxed]}]' >>fuzzpipe.yaml
	executable no-images <<<'echo "Error: No such image" >&2; exit 1'
	echo "docker: $PWD/no-images" >>fuzzpipe.yaml
	run -78 fuzzctl corpus minimise boxed other fresh t
	contains "$output" 'boxed: its image fuzzer does not exist' 'other: its engine has no minimiser' 'fresh: it has no inputs yet' \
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
	contains "$output" 'broken: the merge failed, so nothing is changed' 'generation 1 of t'
	same "$(contents state/corpus/broken/live)" 'a1 a22'
	not test -e state/corpus/broken/current
}

@test "--if-due takes a corpus that has gained a tenth, and none without helpers" {
	configure <<<'targets: {t: {command: [./fuzzer]}}'
	prints_nothing minimised --all --if-due
	targets '{t: {command: [./fuzzer]}, fresh: {command: [./fuzzer]}}'
	same "$(minimised --all --if-due)" t
	run -0 fuzzctl corpus minimise --all --if-due
	same "$output" ''

	inputs twenty a{10..29}
	fuzz-corpus publish --root state --target t twenty
	cp $CURRENT/* $LIVE
	inputs $LIVE c1
	prints_nothing minimised --all --if-due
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
	same "$status" 75
	prints_nothing find state/corpus/t/versions state/staging -mindepth 1
	eventually not pgrep -xf "sleep 600.$$"
}
