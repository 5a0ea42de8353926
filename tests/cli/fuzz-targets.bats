#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# The command line, and native targets.

load ../lib/common
load ../lib/targets

# Makes out/NAME for each name, as the wrapper scripts that OSS-Fuzz builds, and a source for them.
fuzzers() {
	local name
	for name; do
		write "out/$name" '#!/bin/sh' '# LLVMFuzzerTestOneInput for fuzzer detection.'
		chmod +x "out/$name"
	done
	write fuzzpipe.yaml 'sources: [{directory: out}]'
}

@test "the table has a row for each target, by name" {
	fuzzers b a-1.x
	run -0 --separate-stderr fuzz-targets
	same "$(tr -s ' ' <<<"$output")" "TARGET SOURCE RUNNER CPUS MEMORY RUNS
a-1.x directory native 1 2.0G $PWD/out/a-1.x
b directory native 1 2.0G $PWD/out/b"
	same "$stderr" ""
}

@test "bad usage exits 2, and output that cannot be written 1" {
	fuzzers a
	run -2 fuzz-targets --jsno
	run -2 fuzz-targets a b
	run -2 fuzz-targets --compose a --compose b
	run -2 fuzz-targets --compose a b
	run -1 bash -c 'fuzz-targets >/dev/full'
}

@test "the manual names every option" {
	local option
	run -0 fuzz-targets --help
	contains "$output" --json
	while read -r option; do
		grep -q -- "Fl ${option#-}" "$TOP/man/fuzz-targets.1" || fail "not in the manual: $option"
	done < <(grep -oE -- '--[a-z-]+' <<<"$output")
}

@test "the example configuration lists the toys and the services" {
	export FUZZPIPE_CONFIG=$EXAMPLES/fuzzpipe.yaml
	same "$(names)" "address_parse asserts five hang leak overflow roundtrip script steady"
	same "$(field script '[.image, .build_args.FUZZ, .mounts[0].source]')" \
		"[\"fuzzpipe-example:script\",\"script\",\"$EXAMPLES/compose/docker\"]"
}

@test "files that are no fuzzers are passed over" {
	fuzzers wrapper
	cp "$EXAMPLES/toys/steady" out/real
	ln -s real out/link
	ln -s real out/llvm-symbolizer
	ln -s nowhere out/dangling
	cp /bin/sh out/shell
	cp "$BUILD/bin/fuzz-targets" out/
	write out/build.sh '#!/bin/sh'
	write out/notes LLVMFuzzerTestOneInput
	chmod +x out/build.sh out/notes
	mkdir out/folder
	mkfifo out/pipe
	same "$(names)" "link real wrapper"
	refused "'shell' is no target" "-fsanitize=fuzzer" -- shell
	refused "is named like a library or an engine's tool" -- llvm-symbolizer
}

@test "a fuzzer that lost its execute bit is pointed out" {
	fuzzers a
	install -m 644 "$EXAMPLES/toys/steady" out/unzipped
	run -0 --separate-stderr fuzz-targets
	contains "$stderr" "chmod +x $PWD/out/unzipped"
	refused "chmod +x" -- unzipped
}

@test ".options, .dict and _seed_corpus.zip are honoured" {
	fuzzers a b
	touch out/{a,b,shared}.dict out/a_seed_corpus.zip
	write out/b.options '[libfuzzer]' 'max_len = 64 ; short' 'dict = shared.dict' '[asan]' 'detect_leaks=0' \
		'[env]' 'Mode: "a b"' '[afl]' 'x = y'
	same "$(field a '.command[1:], .seeds')" "[\"-dict=$PWD/out/a.dict\"]"$'\n'"[\"$PWD/out/a_seed_corpus.zip\"]"
	same "$(field b '.command[1:]')" "[\"-max_len=64\",\"-dict=$PWD/out/shared.dict\"]"
	same "$(field b .environment)" '{"Mode":"a b","ASAN_OPTIONS":"detect_leaks=0"}'

	local expected
	expected=$(fuzz-targets --json b)
	sed -i 's/libfuzzer/LibFuzzer/; s/max_len /MAX_LEN\xc2\xa0/; s/$/\r\n/; 1s/^/\xef\xbb\xbf/' out/b.options
	same "$(fuzz-targets --json b)" "$expected"
}

@test "a target's own arguments and sanitizer options come after those of .options" {
	fuzzers a
	write out/a.options '[libfuzzer]' 'max_len = 64' '[asan]' 'detect_leaks = 0'
	write fuzzpipe.yaml 'targets: {t: {command: [out/a, -max_len=8], env: {ASAN_OPTIONS: detect_leaks=1}}}'
	same "$(field t '.command[1:]')" '["-max_len=64","-max_len=8"]'
	same "$(field t .environment.ASAN_OPTIONS)" detect_leaks=0:detect_leaks=1
}

@test "one broken target hides no other" {
	fuzzers good syntax nodict
	write out/syntax.options '[env]' 'hunter2'
	write out/nodict.options '[libfuzzer]' 'dict = gone.dict'
	echo 'targets: {missing: {command: ./gone}, godo: {cpus: 2}, unseeded: {command: sh, seeds: none}}' >>fuzzpipe.yaml

	run -0 --separate-stderr fuzz-targets --json
	same "$(jq -rs 'map(select(.problem | not).name) | join(" ")' <<<"$output")" good
	same "${#lines[@]}" 6
	lacks "$output" hunter2
	refused "out/syntax.options:2: " -- syntax
	refused "out/nodict.options:2: " "gone.dict does not exist" -- nodict
	refused "fuzzpipe.yaml:2: the program $PWD/gone does not exist" -- missing
	refused "no source has 'godo'; the nearest is 'good'" -- godo
	refused "seeds: $PWD/none does not exist" -- unseeded
}

@test "an unknown target is refused, with the nearest" {
	fuzzers script psbt_parse
	refused "unknown target 'scirpt'; the nearest is 'script'" -- scirpt
	refused "unknown target '../out/script'" -- ../out/script
}

@test "a target is found although another source is broken" {
	fuzzers a
	write fuzzpipe.yaml 'sources:' '  - directory: gone' '  - directory: out'
	same "$(field a .name)" a
	refused "fuzzpipe.yaml:2: $PWD/gone does not exist"
	refused "cannot look for the target 'b'" "$PWD/gone" -- b
}

@test "include and exclude take patterns" {
	fuzzers a_parse b_parse c
	write fuzzpipe.yaml 'sources: [{directory: out, include: "*_parse", exclude: [b*]}]'
	same "$(names)" a_parse
	refused "take it from exclude:" -- b_parse
	refused "add it to include:" -- c
}

@test "of two targets with one name the earlier counts, with a warning" {
	fuzzers a
	cp -r out later
	write fuzzpipe.yaml 'sources: [{directory: out}, {directory: later}]'
	same "$(field a .origin)" "$PWD/out/a"
	run -0 --separate-stderr fuzz-targets
	same "${#lines[@]}" 2
	contains "$stderr" "later/a: 'a' is hidden by the one at $PWD/out/a"
}

@test "odd names and paths stay text" {
	fuzzers a $'b\e[2J'
	mv out $'o\e\xff"t'
	cd $'o\e\xff"t'
	write fuzzpipe.yaml 'sources: [{directory: .}]'
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	run -0 fuzz-targets
	contains "$output" 'o\x1b\xff"t/a' "cannot be called 'b\\x1b[2J'"
	lacks "$output" $'\e'
	same "$(names)" a
}
